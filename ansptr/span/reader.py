"""The Python interface: ask a trained model about a text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, Self, SupportsIndex

import numpy as np

from ansptr.errors import InputError
from ansptr.formats.predictions import Answer
from ansptr.progress import log
from ansptr.runtimes.load import load_network
from ansptr.runtimes.network import Network
from ansptr.span.calibration import Calibration
from ansptr.span.cascade import Cascade, Thresholds, first_stage
from ansptr.span.decode import best_spans, hedged
from ansptr.span.logits import Decoding, Ensemble, LogitSource, NetworkLogits, Pairs, Uncalibrated
from ansptr.span.pairs import Pair, as_pairs, pipeline_pairs
from ansptr.store.builtin import model_folder
from ansptr.store.files import Array
from ansptr.store.folders import MANIFEST, open_folder, read_manifest
from ansptr.store.manifests import ModelManifest
from ansptr.text.tokens import tokenize, unreadable
from ansptr.text.values import whole_values
from ansptr.text.windows import WINDOW
from ansptr.vocabulary.stored import load_vocabulary

MAX_CONTEXT_CHARACTERS = 20_000_000
_CHARACTERS_PER_ROUND = 10_000_000  # bounds the memory of a long batch
_CHARACTERS_PER_SLOW_ROUND = 600_000  # so that progress shows
_HEDGED_SPANS = 3  # far from Wikipedia, a reader is least sure of where an answer ends
_PIPELINE_WINDOWING = {"doc_stride", "max_seq_len", "max_question_len", "align_to_words", "batch_size"}


class Answers(list[Answer]):
    """One question's answers, best first. `problem` says why a question could not be read."""

    def __init__(self, answers: Iterable[Answer] = (), problem: str | None = None) -> None:
        super().__init__(answers)
        self.problem = problem


@dataclass(frozen=True)
class Reader:
    source: LogitSource
    folders: tuple[Path, ...] = ()  # from which another process can load it
    hedges: int = 0  # so many of the best spans get the edges with the best expected F1

    @classmethod
    def load(cls, model: str | Path = "compact", *others: str | Path, network: Network | None = None) -> Self:
        """Restore `compact`, `starter`, `accurate` or the model in a folder. Several make an ensemble.

        `network` stands in for one model's SavedModel, such as a call to a server that hosts it.
        """
        if network and others:
            raise InputError("a network stands in for one model, not for an ensemble")
        folders = [model_folder(name) for name in (model, *others)]
        members = [_load(folder, network) for folder in folders]
        whence = () if network else tuple(folder.resolve() for folder in folders)
        return cls(Ensemble(members) if others else members[0], whence)

    def thorough(self) -> Self:
        """For a few passages of documents. A cascade skips nothing of them. Scores are raw probabilities."""
        source = self.source
        if isinstance(source, Cascade):
            source = replace(source, thresholds=source.thresholds._replace(sure=math.inf, worth=0, caution=0))
        return type(self)(Uncalibrated(source), hedges=_HEDGED_SPANS)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if not self.folders:
            return object.__reduce_ex__(self, protocol)
        return _unpickle, (self.folders, tuple((f / MANIFEST).stat().st_mtime_ns for f in self.folders))

    def __call__(
        self,
        *rows: Any,
        question: str | Iterable[str] | None = None,
        context: str | Iterable[str] | None = None,
        top_k: int = 1,
        max_answer_len: int | None = None,
        handle_impossible_answer: bool = False,
        **windowing: object,
    ) -> Any:
        """What transformers' question-answering pipeline took and gave. A list of one is its one item."""
        if unknown := windowing.keys() - _PIPELINE_WINDOWING:
            raise TypeError(f"a reader takes no argument {min(unknown)!r}")
        pairs = pipeline_pairs(rows, question, context)
        results: list[Any] = []
        for found in self.stream(pairs, top_k, abstain=handle_impossible_answer, max_tokens=max_answer_len):
            if found.problem:
                raise InputError(found.problem)
            if handle_impossible_answer and len(found) < top_k:
                likeliest = found or self.answer(*pairs[len(results)])
                found.append(Answer("", 0, 0, max(0.0, 1 - sum(answer.score for answer in likeliest))))
            best = [{"score": a.score, "start": a.start, "end": a.end, "answer": a.text} for a in found]
            results.append(best[0] if len(best) == 1 else best)
        return results[0] if len(results) == 1 else results

    def answer(self, question: str, context: str, top_k: int = 1, *, abstain: bool = False) -> Answers:
        """Up to `top_k` spans that do not overlap, best first.

        With `abstain`, only spans more likely than "the answer is not here": perhaps none.
        """
        [answers] = self.stream([(question, context)], top_k, abstain=abstain)
        if answers.problem:
            raise InputError(answers.problem)
        return answers

    def answer_batch(self, pairs: Iterable[Pair], top_k: int = 1, *, abstain: bool = False) -> list[Answers]:
        """`answer` for each (question, context), dict or DataFrame row. A bad one gets a `problem`."""
        results = list(self.stream(pairs, top_k, abstain=abstain))
        for position, answers in enumerate(results):
            if answers.problem:
                log.warning("Pair %d has no answer: %s", position, answers.problem)
        return results

    def stream(
        self, pairs: Iterable[Pair], top_k: int = 1, *, abstain: bool = False, max_tokens: int | None = None
    ) -> Iterator[Answers]:
        """`answer_batch` for more pairs than fit in memory. It logs nothing."""
        for name, count in (("top_k", top_k), ("the longest answer", max_tokens)):
            if count is not None and count < 1:
                raise InputError(f"{name} must be at least 1, not {count}")
        decoding = self.source.decoding
        longest = min(max_tokens or decoding.max_answer_tokens, WINDOW)
        answer_round = partial(
            self._answer_round,
            min(top_k, MAX_CONTEXT_CHARACTERS),
            abstain,
            decoding._replace(max_answer_tokens=longest),
        )
        waiting: list[tuple[str, str]] = []
        size = 0
        most = _CHARACTERS_PER_SLOW_ROUND if decoding.is_slow else _CHARACTERS_PER_ROUND
        for pair in as_pairs(pairs):
            waiting.append(pair)
            size += sum(map(len, pair))
            if size > most:
                yield from answer_round(waiting)
                waiting, size = [], 0
        if waiting:
            yield from answer_round(waiting)

    def _answer_round(
        self, top_k: int, abstain: bool, decoding: Decoding, pairs: Sequence[tuple[str, str]]
    ) -> Iterator[Answers]:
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
                offsets = tokens.spans_of(index[context])
                found = _decode(next(logits), decoding, context, offsets, abstain, self.hedges)
                yield Answers(islice(found, top_k))


def _decode(
    logits: Array, decoding: Decoding, context: str, offsets: Array, abstain: bool, hedges: int
) -> Iterator[Answer]:
    spans = best_spans(logits, decoding.max_answer_tokens, decoding.has_null)
    taken = np.zeros(len(context), bool)  # widening can make spans overlap
    for rank, span in enumerate(takewhile(lambda span: span.beats_null or not abstain, spans)):
        if rank < hedges:
            span = hedged(span, logits, decoding.max_answer_tokens)
        start, end = int(offsets[span.first, 0]), int(offsets[span.last, 1])
        if not decoding.splits_values:
            start, end = whole_values(context, start, end)
        if not taken[start:end].any():
            yield Answer(context[start:end], start, end, float(decoding.calibration.apply(span.probability)))
            taken[start:end] = True


def load_stage(folder: Path, network: Network | None = None) -> NetworkLogits:
    """A model's own network, without a cascade's first stage."""
    manifest = open_folder(folder, ModelManifest)
    if manifest.task != "span":
        raise InputError(f"{folder}: chooses among candidates, and cannot point at an answer in a text")
    vocabulary, calibration = load_vocabulary(folder), Calibration(*manifest.calibration)
    decoding = Decoding(
        manifest.max_answer_tokens, manifest.has_null, calibration, vocabulary.is_slow, manifest.splits_values
    )
    return NetworkLogits(network or load_network(folder, vocabulary.is_slow), vocabulary, decoding)


def _load(folder: Path, network: Network | None = None) -> LogitSource:
    source, thresholds = load_stage(folder, network), read_manifest(folder, ModelManifest).cascade
    return Cascade(_load(first_stage(folder)), source, Thresholds(**thresholds)) if thresholds else source


@lru_cache(maxsize=1)
def _unpickle(folders: tuple[Path, ...], written: tuple[int, ...]) -> Reader:
    """A pool sends the reader anew with each task. `written` tells a model that has been replaced."""
    return Reader.load(*folders)
