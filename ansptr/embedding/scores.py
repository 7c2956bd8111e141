"""How well vectors agree with people's ratings of word pairs, and how many analogies they solve."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ansptr.embedding.space import Space
from ansptr.errors import InputError
from ansptr.formats.plain import read_text
from ansptr.store.files import Array, Json

_ANALOGY_WORDS = 30_000  # as in word2vec's own scorer


class Rating(NamedTuple):
    first: str
    second: str
    value: float


def read_ratings(path: Path) -> list[Rating]:
    """Two words, then the rating as the first number after them. The first row may be a header."""
    ratings = []
    for position, (line_number, fields) in enumerate(_rows(path)):
        numbers = [float(field) for field in fields[2:] if re.fullmatch(r"-?\d*\.?\d+", field)]
        if numbers:
            ratings.append(Rating(fields[0], fields[1], numbers[0]))
        elif position:
            raise InputError(f"{path}: line {line_number} is not two words and a rating")
    if not ratings:
        raise InputError(f"{path}: holds no rated pairs of words")
    return ratings


def read_analogies(path: Path) -> list[list[str]]:
    """Lines `a b c d`, for "a is to b as c is to d"."""
    rows = _rows(path)
    for line_number, fields in rows:
        if len(fields) != 4:
            raise InputError(f"{path}: line {line_number} is not four words")
    if not rows:
        raise InputError(f"{path}: holds no analogies")
    return [fields for _, fields in rows]


def similarity_score(space: Space, ratings: list[Rating]) -> Json:
    """Spearman's correlation of cosines with ratings, over the pairs whose words have vectors."""
    rows, known = _known_rows(space, [[rating.first, rating.second] for rating in ratings])
    cosines = (space.directions[rows[:, 0]] * space.directions[rows[:, 1]]).sum(1)
    ours, theirs = _centred_ranks(cosines), _centred_ranks(np.array([r.value for r in ratings])[known])
    spread = math.sqrt((ours @ ours) * (theirs @ theirs))
    spearman = round(float(ours @ theirs) / spread, 3) if spread else None
    return {"spearman": spearman, "scored": len(rows), "of": len(ratings)}


def analogy_score(space: Space, analogies: list[list[str]]) -> Json:
    """The percentage where d is the nearest common word to b - a + c, those three aside."""
    common = space.commonest(_ANALOGY_WORDS)
    rows, _ = _known_rows(common, analogies)
    a, b, c = (common.directions[rows[:, place]] for place in range(3))
    right = 0
    for asked, cosines in common.cosines_with(b - a + c):
        np.put_along_axis(cosines, rows[asked, :3], -np.inf, axis=1)
        right += int((cosines.argmax(1) == rows[asked, 3]).sum())
    accuracy = round(100 * right / len(rows), 1) if len(rows) else None
    return {"accuracy": accuracy, "scored": len(rows), "of": len(analogies)}


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Each line's number and fields, without comments and headings."""
    try:
        lines = enumerate(map(str.strip, read_text(path).splitlines()), start=1)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return [(number, re.split(r"[\s,]+", line)) for number, line in lines if line and line[0] not in "#:"]


def _known_rows(space: Space, groups: list[list[str]]) -> tuple[Array, Array]:
    """The rows of the groups whose words all have vectors, and which groups those are."""
    rows = np.array([[space.find(word) for word in group] for group in groups], float)  # None is NaN
    known = ~np.isnan(rows).any(1)
    return rows[known].astype(int), known


def _centred_ranks(values: Array) -> Array:
    """Ties share their mean rank."""
    ordered = np.sort(values)
    return np.asarray(
        (ordered.searchsorted(values) + ordered.searchsorted(values, "right") - len(values)) / 2
    )
