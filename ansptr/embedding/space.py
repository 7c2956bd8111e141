"""Words as directions: neighbours and similar pairs, by cosine."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ansptr.errors import InputError
from ansptr.formats.word_vectors import read_vectors
from ansptr.store.files import Array, Json
from ansptr.vocabulary.vectors import unit_length

_COLLAPSE_WORDS = 200
_COSINES_AT_ONCE = 1 << 23
_MOST_PAIRS = 1_000_000


@dataclass(frozen=True)
class Space:
    """Vector files list their words commonest first, and so does this."""

    words: list[str]
    directions: Array  # (word, dimension), each of length 1

    @classmethod
    def read(cls, path: Path, dimension: int | None = None, limit: int | None = None) -> Self:
        words: list[str] = []
        blocks = []
        for block_words, vectors in read_vectors(path, dimension):
            words += block_words
            blocks.append(unit_length(vectors))
            if limit and len(words) >= limit:
                break
        if len(words) < 2:
            raise InputError(f"{path}: holds only one word")
        return cls(words[:limit], np.concatenate(blocks)[:limit])

    def commonest(self, count: int) -> Self:
        return type(self)(self.words[:count], self.directions[:count])

    def find(self, word: str) -> int | None:
        return self._rows.get(word, self._rows.get(word.lower()))

    def summary(self) -> Json:
        """A mean cosine near 1 between the commonest words shows that the vectors have collapsed."""
        common = self.directions[:_COLLAPSE_WORDS]
        mean = (common @ common.T)[np.triu_indices(len(common), 1)].mean()
        return {"words": len(self.words), "dimension": common.shape[1], "mean_cosine": _rounded(mean)}

    def neighbours(self, word: str, count: int) -> dict[str, float]:
        row = self.find(word)
        if row is None:
            raise InputError(f"there is no vector for {word!r}")
        cosines = self.directions @ self.directions[row]
        nearest = [i for i in _largest(cosines, count + 1) if i != row][:count]
        return {self.words[i]: _rounded(cosines[i]) for i in nearest}

    def closest_pairs(self, count: int) -> dict[str, float]:
        """Keyed by the two words with a space between."""
        count = min(count, math.comb(len(self.words), 2))
        if count > _MOST_PAIRS:
            raise InputError(f"up to {_MOST_PAIRS:,} pairs can be listed; lower --top-k")
        best, places = np.empty(0), np.empty(0, int)
        for rows, cosines in self.cosines_with(self.directions):
            cosines[rows[:, None] >= np.arange(len(self.words))] = -np.inf  # each pair once
            new = _largest(cosines.ravel(), count)
            best, places = (
                np.append(best, cosines.flat[new]),
                np.append(places, rows[0] * len(self.words) + new),
            )
            kept = _largest(best, count)
            best, places = best[kept], places[kept]
        pairs = zip(*np.divmod(places, len(self.words)), best, strict=True)
        return {f"{self.words[i]} {self.words[j]}": _rounded(cosine) for i, j, cosine in pairs}

    def cosines_with(self, queries: Array) -> Iterator[tuple[Array, Array]]:
        """Rows of `queries` and their (query, word) products, as many at a time as fit in memory."""
        step = max(1, _COSINES_AT_ONCE // len(self.words))
        for first in range(0, len(queries), step):
            rows = np.arange(first, min(first + step, len(queries)))
            yield rows, queries[rows] @ self.directions.T

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in reversed(list(enumerate(self.words)))}  # the first of repeats


def _largest(values: Array, count: int) -> Array:
    places = np.argpartition(-values, min(count, len(values)) - 1)[:count]
    return places[np.argsort(-values[places])]


def _rounded(cosine: float) -> float:
    return round(float(cosine), 3)
