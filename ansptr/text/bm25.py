"""BM25 over passages."""

import logging
import re
from collections.abc import Iterable

import numpy as np

from ansptr.store.files import Array
from ansptr.text.words import STOP_WORDS, plain, stem

# Far coarser than the reader's tokeniser, and several times faster.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_NO_TERM = 0


class _Terms(dict[str, int]):
    """Each spelling's term number, worked out when it is first met."""

    def __init__(self) -> None:
        self.numbers = {"": _NO_TERM}

    def __missing__(self, word: str) -> int:
        self[word] = self.numbers.setdefault(_term(word), len(self.numbers))
        return self[word]


class Index:
    def __init__(self, passages: Iterable[str]) -> None:
        import bm25s  # a reader's bundle goes without it

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets its own to DEBUG
        terms = _Terms()
        corpus = [
            list(filter(None, map(terms.__getitem__, _WORD.findall(p)))) or [_NO_TERM] for p in passages
        ]
        self._numbers = terms.numbers
        self._bm25 = bm25s.BM25(k1=0.6, b=0.6)
        self._bm25.index((corpus, self._numbers), show_progress=False)

    def scores(self, question: str) -> Array:
        terms = {self._numbers.get(_term(word), _NO_TERM) for word in _WORD.findall(question)}
        return np.asarray(self._bm25.get_scores_from_ids(sorted(terms - {_NO_TERM})))

    def search(self, question: str, count: int) -> tuple[Array, Array]:
        """The best passages' positions and scores, best first."""
        scores = self.scores(question)
        # Few passages come near the best, and sorting only those is much cheaper.
        near = np.flatnonzero(scores >= scores.max() / 3) if len(scores) > 1000 else np.arange(len(scores))
        best = near[np.argsort(-scores[near], kind="stable")[:count]]
        return best, scores[best]


def _term(word: str) -> str:
    return "" if plain(word) in STOP_WORDS else stem(plain(word))
