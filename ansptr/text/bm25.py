"""BM25 over passages."""

import logging
import re
from collections.abc import Iterable

import numpy as np

from ansptr.store.files import Array
from ansptr.text.words import STOP_WORDS, plain, stem

# Far coarser than the reader's tokeniser, and several times faster.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_NO_TERM = 0


class _Terms(dict[str, int]):
    """Each spelling's term number, worked out when it is first met."""

    def __init__(self) -> None:
        self.numbers = {"": _NO_TERM}

    def __missing__(self, word: str) -> int:
        self[word] = self.numbers.setdefault(term(word), len(self.numbers))
        return self[word]


class Index:
    def __init__(self, passages: Iterable[str]) -> None:
        import bm25s  # a reader's bundle goes without it

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets its own to DEBUG
        terms = _Terms()
        corpus = [list(filter(None, map(terms.__getitem__, WORD.findall(p)))) or [_NO_TERM] for p in passages]
        self._numbers = terms.numbers
        self._bm25 = bm25s.BM25(k1=0.6, b=0.6)
        self._bm25.index((corpus, self._numbers), show_progress=False)

    def scores(self, question: str) -> Array:
        terms = {self._numbers.get(term(word), _NO_TERM) for word in WORD.findall(question)}
        return np.asarray(self._bm25.get_scores_from_ids(sorted(terms - {_NO_TERM})))


def term(word: str) -> str:
    return "" if plain(word) in STOP_WORDS else stem(plain(word))
