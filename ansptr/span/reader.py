"""The Python interface: ask a trained model about a text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Self

from ansptr.errors import InputError
from ansptr.formats.predictions import Answer
from ansptr.progress import log
from ansptr.runtimes.load import load_network
from ansptr.runtimes.network import Network
from ansptr.span.calibration import Calibration
from ansptr.span.cascade import FIRST_STAGE, Cascade, Thresholds
from ansptr.span.decode import best_spans
from ansptr.span.logits import Decoding, Ensemble, LogitSource, NetworkLogits, Pairs
from ansptr.store.builtin import model_folder
from ansptr.store.files import Array
from ansptr.store.folders import open_folder
from ansptr.store.manifests import ModelManifest
from ansptr.text.tokens import tokenize, unreadable
from ansptr.vocabulary.stored import load_vocabulary

MAX_CONTEXT_CHARACTERS = 20_000_000
_CHARACTERS_PER_ROUND = 10_000_000  # bounds the memory of a long batch
_CHARACTERS_PER_SLOW_ROUND = 600_000  # so that progress shows


class Answers(list[Answer]):
    """One question's answers, best first. `problem` says why a question could not be read."""

    def __init__(self, answers: Iterable[Answer] = (), problem: str | None = None) -> None:
        super().__init__(answers)
        self.problem = problem


@dataclass(frozen=True)
class Reader:
    source: LogitSource

    @classmethod
    def load(cls, model: str | Path = "starter", *others: str | Path, network: Network | None = None) -> Self:
        """Restore `starter`, `accurate` or the model in a folder. Several make an ensemble.

        `network` stands in for one model's SavedModel, such as a call to a server that hosts it.
        """
        if network and others:
            raise InputError("a network stands in for one model, not for an ensemble")
        folders = [model_folder(name) for name in (model, *others)]
        members = [_load(folder, network) for folder in folders]
        return cls(Ensemble(members) if others else members[0])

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
        most = _CHARACTERS_PER_SLOW_ROUND if self.source.decoding.is_slow else _CHARACTERS_PER_ROUND
        for question, context in pairs:
            waiting.append((as_text(question), as_text(context)))
            size += sum(map(len, waiting[-1]))
            if size > most:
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
        readable = [(index[q], index[c]) for (q, c), bad in zip(pairs, problems, strict=True) if not bad]
        logits = iter(self.source.logits(Pairs(list(texts), tokens, readable), abstain))
        for (_, context), problem in zip(pairs, problems, strict=True):
            if problem:
                yield Answers(problem=problem)
            else:
                found = self._decode(next(logits), context, tokens.spans_of(index[context]), abstain)
                yield Answers(islice(found, top_k))

    def _decode(self, logits: Array, context: str, offsets: Array, abstain: bool) -> Iterator[Answer]:
        decoding = self.source.decoding
        spans = best_spans(logits, decoding.max_answer_tokens, decoding.has_null)
        for span in takewhile(lambda span: span.beats_null or not abstain, spans):
            start, end = int(offsets[span.first, 0]), int(offsets[span.last, 1])
            yield Answer(context[start:end], start, end, float(decoding.calibration.apply(span.probability)))


def _load(folder: Path, network: Network | None = None) -> LogitSource:
    manifest = open_folder(folder, ModelManifest)
    if manifest.task != "span":
        raise InputError(f"{folder}: chooses among candidates, and cannot point at an answer in a text")
    vocabulary, calibration = load_vocabulary(folder), Calibration(*manifest.calibration)
    decoding = Decoding(manifest.max_answer_tokens, manifest.has_null, calibration, vocabulary.is_slow)
    source = NetworkLogits(network or load_network(folder, vocabulary.is_slow), vocabulary, decoding)
    if manifest.cascade:
        return Cascade(_load(folder / FIRST_STAGE), source, Thresholds(**manifest.cascade))
    return source


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):  # a table's blank cell
        return ""
    raise TypeError(f"questions and contexts must be str, not {type(value).__name__}")
