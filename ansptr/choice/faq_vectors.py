"""How near a question's meaning is to each entry of an FAQ."""

from collections.abc import Mapping

import numpy as np

from ansptr.choice.faq_entries import Entries
from ansptr.choice.sentence_encoder import SentenceEncoder
from ansptr.progress import progress_bar
from ansptr.store.files import Array
from ansptr.vocabulary.vectors import unit_length

_ANSWER_WORDS = 100  # more cost time, and found no more
_ANSWER_WEIGHT = 2.0  # in wordings
_TELLING = 0.3  # an answer says what it is for if it is this much nearer to its own wordings than to others
_PRIOR_WORDINGS = 50
_STRAY = 0.15  # unrelated questions may share an answer, so it is never much farther than its nearest wording
_BAR_FROM = 1000  # texts


class FaqVectors:
    def __init__(self, entries: Entries, vectors: Array, encoder: SentenceEncoder) -> None:
        """`vectors` are from `encode_entries`."""
        self.encoder, self._entries = encoder, entries
        wordings, answers = np.split(vectors.astype(np.float32), [len(entries.wordings)])
        sums = np.add.reduceat(wordings, entries.firsts)
        self._whiten = _whitening(entries, wordings, sums)
        sums += _ANSWER_WEIGHT * _trust(unit_length(sums), answers) * answers
        self._wordings, self._centres = self._project(wordings), self._project(sums)

    def compare(self, question: str) -> tuple[Array, Array]:
        """Cosines: with the mean of each entry's texts, and with each wording."""
        [vector] = self._project(self.encoder.encode([_as_question(question)]))
        wordings = self._wordings @ vector
        return np.maximum(self._centres @ vector, self._entries.best(wordings) - _STRAY), wordings

    def _project(self, vectors: Array) -> Array:
        return unit_length(vectors if self._whiten is None else vectors @ self._whiten)


def texts_to_encode(entries: Entries) -> list[str]:
    openings = (answer.replace("_", " ").split(maxsplit=_ANSWER_WORDS) for answer in entries.answers)
    return [*map(_as_question, entries.wordings), *(" ".join(words[:_ANSWER_WORDS]) for words in openings)]


def encode_entries(entries: Entries, encoder: SentenceEncoder, known: Mapping[str, Array]) -> Array:
    """A vector for each text, in 16 bits. Those that are `known` are not encoded again."""
    texts = texts_to_encode(entries)
    new = [text for text in dict.fromkeys(texts) if text not in known]
    with progress_bar("Reading the FAQ", len(new) * (len(new) >= _BAR_FROM)) as advance:
        vectors = {**known, **dict(zip(new, encoder.encode(new, advance), strict=True))}
    return np.array([vectors[text] for text in texts], np.float16)


def _as_question(text: str) -> str:
    """The encoder minds the closing mark, which people leave out at will."""
    return text.rstrip("?.! \n\t") + "?"


def _trust(means: Array, answers: Array) -> float:
    """From 0, where answers are mere labels such as numbers, to 1."""
    if len(means) == 1:
        return 0
    lead = np.einsum("ij,ij->i", means, answers).mean() - means.mean(0) @ answers.mean(0)
    return float(np.clip(lead / _TELLING, 0, 1))


def _whitening(entries: Entries, wordings: Array, sums: Array) -> Array | None:
    """Shrinks the directions in which the wordings of one answer differ, as linear discriminants do."""
    owners = entries.owners[: len(wordings)]
    if not (reworded := entries.counts[owners] > 1).any():
        return None
    spread = wordings[reworded] - (sums / entries.counts[:, None].astype(np.float32))[owners[reworded]]
    covariance = spread.T @ spread / (len(wordings) - len(sums) + _PRIOR_WORDINGS)
    variances, directions = np.linalg.eigh(covariance.astype(float))
    return np.asarray(directions / np.sqrt(variances + 1 / len(variances)), np.float32)
