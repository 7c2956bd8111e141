"""Accuracy, MAP and MRR of rankings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean

import numpy as np

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example
from ansptr.store.files import Array
from ansptr.store.manifests import Scores


def scorable(dataset: Dataset) -> list[Example]:
    """The questions with a right answer, and for TREC-QA with a wrong one too."""
    return [
        example
        for example in dataset.examples
        if example.answers
        and (dataset.scores_all_right or set(example.candidates) - {gold.text for gold in example.answers})
    ]


def score_rankings(
    examples: Sequence[Example], rankings: Iterable[Sequence[int] | Array], answers: tuple[str, ...] = ()
) -> Scores:
    """There is a ranking for each example. `answers` are the candidates of those that list none."""
    first, precision, reciprocal = map(fmean, score_each(examples, rankings, answers).T)
    return {"accuracy": 100 * first, "map": precision, "mrr": reciprocal}


def score_each(
    examples: Sequence[Example], rankings: Iterable[Sequence[int] | Array], answers: tuple[str, ...] = ()
) -> Array:
    """(question, 3): whether the first is right, the average precision and the reciprocal rank."""
    positions_in = lru_cache(maxsize=1)(_positions)
    pairs = zip(examples, rankings, strict=True)
    return np.array(
        [_score(e, positions_in(e.candidates or answers), ranking) for e, ranking in pairs], float
    )


def _positions(candidates: tuple[str, ...]) -> tuple[dict[str, list[int]], int]:
    by_text = defaultdict(list)
    for position, text in enumerate(candidates):
        by_text[text].append(position)
    return by_text, len(candidates)


def _score(
    example: Example, positions: tuple[dict[str, list[int]], int], ranking: Sequence[int] | Array
) -> tuple[float, ...]:
    (by_text, count), ranked = positions, np.asarray(ranking)
    if len(ranked) and not (0 <= ranked.min() <= ranked.max() < count and np.bincount(ranked).max() == 1):
        raise InputError(f"id {example.id}: expected distinct positions from 0 to {count - 1}")
    # A right answer that the candidates lack still counts, as one that was never found.
    rights = [place for gold in {gold.text for gold in example.answers} for place in by_text.get(gold, [-1])]
    if not len(ranks := np.flatnonzero(np.isin(ranked, rights)) + 1):
        return 0, 0, 0
    return int(ranks[0] == 1), (np.arange(1, len(ranks) + 1) / ranks).sum() / len(rights), 1 / ranks[0]
