"""Match a question to the entries of an FAQ, with no training."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.choice.faq_entries import Entries
from ansptr.choice.faq_vectors import FaqVectors, encode_entries, texts_to_encode
from ansptr.choice.faq_words import FaqWords, Shared, index_words
from ansptr.choice.sentence_encoder import SentenceEncoder, default_encoder
from ansptr.store.files import Array

MATCH = 0.3  # below this confidence there is no match
Encoder = SentenceEncoder | CrossEncoder  # the second where there are no sentence vectors


built_in_cross_encoder = cache(CrossEncoder.load)


class Weights(NamedTuple):
    ranking: tuple[float, ...]  # of `Evidence.of_entries`
    confidence: tuple[float, ...]  # of `Evidence.of_best`


# Both are fitted on the tuning sets by `benchmarks/faq.py --fit`.
_WITH_VECTORS = Weights((14.87, 6.17, 2.99, 1.36, -1.13), (-3.74, 0.36, -5.2, -0.4, -0.87))
_WITH_WORDS = Weights((0.48, 1.05, 4.69, 1.67, -0.54), (-0.77, 0.43, -5.22, 0.42, -0.33))
_SAME_WORDS = 30.0  # more than any other entry's lead
_SURE = 0.99  # of a stored question that is asked as it stands
_DOUBT = 0.25  # of the best entry's log share. More would rate a stray question over an ambiguous one
_READ = 10  # entries, by the cross-encoder
_ANSWER_READ = 400  # characters


class Evidence(NamedTuple):
    of_entries: Array  # (entry, sign)
    of_wordings: Array  # higher for the nearer ones
    shared: Shared
    reworded: float  # 0 where each answer has one wording, and near 1 with many

    def of_best(self, logits: Array) -> list[float]:
        """The sum over all entries tells better than the best one whether the FAQ is about the question."""
        total, other_code = np.logaddexp.reduce(logits), self.shared.other_code[logits.argmax()]
        return [1, total + _DOUBT * (logits.max() - total), other_code, self.shared.unknown, self.reworded]


@dataclass(frozen=True)
class Matches:
    entries: Entries
    of_wordings: Array
    log_confidences: Array  # for each answer

    def stored_question(self, entry: int) -> str:
        return self.entries.best_wording(entry, self.of_wordings)

    def best(self, count: int) -> list[tuple[int, float]]:
        """Entries, with the probability that each is the right one."""
        order = np.argsort(-self.log_confidences, kind="stable")[:count]
        return list(zip(order.tolist(), np.exp(self.log_confidences[order]).tolist(), strict=True))


def best_encoder() -> Encoder:
    return default_encoder() or built_in_cross_encoder()


class FaqMatcher:
    """Threads may share one."""

    def __init__(self, entries: Entries, stored: dict[str, Array], encoder: Encoder) -> None:
        self.entries, self.encoder, self._stored = entries, encoder, stored
        self._words = FaqWords(entries, stored)
        self._meaning = (
            FaqVectors(entries, stored["vectors"], encoder)
            if isinstance(encoder, SentenceEncoder)
            else encoder
        )

    @classmethod
    def of(cls, faq: Mapping[str, Sequence[str]], encoder: Encoder, earlier: Self | None = None) -> Self:
        """`faq` has each answer's questions. The texts that an `earlier` one had are not encoded again."""
        stored = index_words(entries := Entries(faq))
        if isinstance(encoder, SentenceEncoder):
            stored["vectors"] = encode_entries(entries, encoder, earlier._vectors() if earlier else {})
        return cls(entries, stored, encoder)

    @classmethod
    def from_bytes(cls, faq: Mapping[str, Sequence[str]], stored: bytes, encoder: Encoder) -> Self:
        return cls(Entries(faq), dict(np.load(io.BytesIO(stored))), encoder)

    def to_bytes(self) -> bytes:
        np.savez(file := io.BytesIO(), allow_pickle=False, **self._stored)
        return file.getvalue()

    def match(self, question: str) -> Matches:
        evidence = self.evidence(question)
        weights = _WITH_VECTORS if isinstance(self._meaning, FaqVectors) else _WITH_WORDS
        is_same = self.entries.best(evidence.shared.is_same)
        logits = evidence.of_entries @ weights.ranking + _SAME_WORDS * is_same
        shares = logits - np.logaddexp.reduce(logits)
        sure = -np.logaddexp(0, -np.dot(evidence.of_best(logits), weights.confidence))
        # Twins that are as likely as each other cannot both be near certain.
        best = np.log(_SURE) + shares.max() if is_same.any() else min(sure, shares.max() / 2, np.log(_SURE))
        return Matches(self.entries, evidence.of_wordings, best + shares - shares.max())

    def evidence(self, question: str) -> Evidence:
        question = self._words.speller.mend(question, self.encoder.vocabulary.has_piece)
        entries, shared = self.entries, self._words.compare(question)
        if isinstance(self._meaning, FaqVectors):
            centres, wordings = self._meaning.compare(question)
            signs = [centres, entries.best(wordings)]
        else:
            wordings = shared.in_wording
            signs = [self._read(question, shared, self._meaning), entries.best(wordings)]
        of_entries = np.stack([*signs, shared.in_entry, shared.pairs, shared.other_code], 1)
        return Evidence(of_entries, wordings + shared.is_same, shared, 1 - entries.counts.mean() ** -0.5)

    def _read(self, question: str, shared: Shared, encoder: CrossEncoder) -> Array:
        """A logit for each entry's nearest wording with its answer. Those not read get the lowest."""
        entries = self.entries
        by_words = shared.in_entry + entries.best(shared.in_wording + shared.is_same) + shared.pairs
        read = np.argsort(-by_words, kind="stable")[:_READ].tolist()
        texts = (
            f"{entries.best_wording(e, shared.in_wording)} {entries.answers[e][:_ANSWER_READ]}" for e in read
        )
        scores = encoder.score((question, text) for text in texts)
        logits = np.full(len(entries.answers), scores.min())
        logits[read] = scores
        return logits

    def _vectors(self) -> dict[str, Array]:
        return dict(zip(texts_to_encode(self.entries), self._stored.get("vectors", ()), strict=False))
