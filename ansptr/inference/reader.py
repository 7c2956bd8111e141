"""The Python interface: ask a trained model about a text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path
from typing import Self

from ansptr.builtin import model_folder
from ansptr.errors import InputError
from ansptr.formats.predictions import Answer
from ansptr.inference.decode import best_spans
from ansptr.inference.logits import Network, passage_logits
from ansptr.progress import log
from ansptr.scoring.calibration import Calibration
from ansptr.storage import Array, open_folder
from ansptr.tensors.lexicon import Lexicon
from ansptr.text.tokens import tokenize, unreadable

MAX_CONTEXT_CHARACTERS = 20_000_000
_CHARACTERS_PER_ROUND = 3_000_000  # bounds the memory of a long batch


class Answers(list[Answer]):
    """One question's answers, best first. `problem` says why a question could not be read."""

    def __init__(self, answers: Iterable[Answer] = (), problem: str | None = None) -> None:
        super().__init__(answers)
        self.problem = problem


@dataclass(frozen=True)
class Reader:
    network: Network
    lexicon: Lexicon
    max_answer_tokens: int
    has_null: bool
    calibration: Calibration = field(default_factory=Calibration)

    @classmethod
    def load(cls, model: str | Path = "starter") -> Self:
        """Restore the starter, or the model in a folder."""
        folder = model_folder(model)
        manifest = open_folder(folder, "model")
        import tensorflow as tf

        try:
            restored = tf.saved_model.load(str(folder))
        except (OSError, ValueError, RuntimeError, tf.errors.OpError) as error:
            raise InputError(f"{folder}: the SavedModel is damaged ({type(error).__name__})") from error
        return cls(
            lambda **inputs: restored.read(inputs),
            Lexicon.load(folder),
            manifest["max_answer_tokens"],
            manifest["has_null"],
            Calibration(*manifest["calibration"]),
        )

    def answer(self, question: str, context: str, top_k: int = 1, *, abstain: bool = False) -> Answers:
        """Up to `top_k` spans that do not overlap, best first.

        With `abstain`, only spans more likely than "the answer is not here": perhaps none.
        """
        [answers] = self.stream([(question, context)], top_k, abstain=abstain)
        if answers.problem:
            raise InputError(answers.problem)
        return answers

    def answer_batch(
        self, pairs: Iterable[tuple[str, str]], top_k: int = 1, *, abstain: bool = False
    ) -> list[Answers]:
        """`answer` for each (question, context). One that cannot be read gets a `problem`."""
        results = list(self.stream(pairs, top_k, abstain=abstain))
        for position, answers in enumerate(results):
            if answers.problem:
                log.warning("Pair %d has no answer: %s", position, answers.problem)
        return results

    def stream(
        self, pairs: Iterable[tuple[str, str]], top_k: int = 1, *, abstain: bool = False
    ) -> Iterator[Answers]:
        """`answer_batch` for more pairs than fit in memory. It logs nothing."""
        if top_k < 1:
            raise InputError(f"top_k must be at least 1, not {top_k}")
        waiting: list[tuple[str, str]] = []
        size = 0
        for question, context in pairs:
            waiting.append((_as_text(question), _as_text(context)))
            size += sum(map(len, waiting[-1]))
            if size > _CHARACTERS_PER_ROUND:
                yield from self._answer_round(waiting, top_k, abstain)
                waiting, size = [], 0
        if waiting:
            yield from self._answer_round(waiting, top_k, abstain)

    def _answer_round(self, pairs: Sequence[tuple[str, str]], top_k: int, abstain: bool) -> Iterator[Answers]:
        texts = dict.fromkeys(t for pair in pairs for t in pair if len(t) <= MAX_CONTEXT_CHARACTERS)
        tokens = tokenize(texts)
        index = {text: i for i, text in enumerate(texts)}
        ids = {text: tokens.ids_of(i) for text, i in index.items()}
        problems = [
            unreadable(len(ids[question]), len(ids[context]))
            if question in ids and context in ids
            else f"the text is over the limit of {MAX_CONTEXT_CHARACTERS:,} characters"
            for question, context in pairs
        ]
        readable = [(ids[q], ids[c]) for (q, c), bad in zip(pairs, problems, strict=True) if not bad]
        logits = iter(passage_logits(self.network, self.lexicon.describe(tokens.words), readable))
        for (_, context), problem in zip(pairs, problems, strict=True):
            if problem:
                yield Answers(problem=problem)
            else:
                found = self._decode(next(logits), context, tokens.spans_of(index[context]), abstain)
                yield Answers(islice(found, top_k))

    def _decode(self, logits: Array, context: str, offsets: Array, abstain: bool) -> Iterator[Answer]:
        spans = best_spans(logits, self.max_answer_tokens, self.has_null)
        for span in takewhile(lambda span: span.beats_null or not abstain, spans):
            start, end = int(offsets[span.first, 0]), int(offsets[span.last, 1])
            yield Answer(context[start:end], start, end, float(self.calibration.apply(span.probability)))


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):  # a table's blank cell
        return ""
    raise TypeError(f"questions and contexts must be str, not {type(value).__name__}")
