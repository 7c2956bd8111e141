"""Accuracy, MAP and MRR of rankings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example


def scorable(dataset: Dataset) -> list[Example]:
    """The questions with a right answer, and for TREC-QA with a wrong one too."""
    return [
        example
        for example in dataset.examples
        if example.answers
        and (dataset.scores_all_right or set(example.candidates) - {gold.text for gold in example.answers})
    ]


def score_rankings(
    examples: Sequence[Example], rankings: Mapping[str, Sequence[int]], answers: tuple[str, ...] = ()
) -> dict[str, float]:
    """`answers` are the candidates of questions that list none. A question without a ranking scores 0."""
    rows = [_score(e, e.candidates or answers, rankings.get(e.id, ())) for e in examples]
    first, precision, reciprocal = map(fmean, zip(*rows, strict=True))
    return {"accuracy": 100 * first, "map": precision, "mrr": reciprocal}


def _score(example: Example, candidates: tuple[str, ...], ranking: Sequence[int]) -> tuple[float, ...]:
    if len(set(ranking)) < len(ranking) or not all(0 <= place < len(candidates) for place in ranking):
        raise InputError(f"id {example.id}: expected distinct positions from 0 to {len(candidates) - 1}")
    golds = {gold.text for gold in example.answers}
    ranks = [rank for rank, place in enumerate(ranking, start=1) if candidates[place] in golds]
    if not ranks:
        return 0, 0, 0
    # A right answer that the candidates lack still counts, as one that was never found.
    rights = sum(_occurrences(candidates)[gold] or 1 for gold in golds)
    return (
        ranks[0] == 1,
        sum(found / rank for found, rank in enumerate(ranks, start=1)) / rights,
        1 / ranks[0],
    )


@lru_cache(maxsize=1)
def _occurrences(candidates: tuple[str, ...]) -> Counter[str]:
    return Counter(candidates)
