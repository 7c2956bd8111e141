"""`stacked-blstm`'s last step: boosted trees over its pooled labels and BM25. They are stored as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ansptr.choice.baselines import bm25
from ansptr.choice.scorers import SHORTLIST, NetworkScorer, of_shortlists, shortened
from ansptr.formats.example import Example
from ansptr.store.files import Array, Json

TREES = "trees.json"
FEWEST_QUESTIONS = 30
_MOST_QUESTIONS = 500
_RATE = 0.05
_TIE_BREAK = 0.01  # trees give many candidates one score


@dataclass(frozen=True)
class TreeScorer:
    network: NetworkScorer
    trees: list[Json]  # for each node: its `feature`, `threshold`, children and `value`

    @classmethod
    def fit(cls, network: NetworkScorer, examples: Sequence[Example]) -> Self:
        """On questions that the network was not trained on, or its labels would seem never to be wrong."""
        from sklearn.ensemble import GradientBoostingClassifier

        examples, _ = shortened(examples[:_MOST_QUESTIONS], SHORTLIST)
        is_right = [each for example in examples for each in example.are_right()]
        if len(set(is_right)) < 2:
            return cls(network, [])
        boosted = GradientBoostingClassifier(
            learning_rate=_RATE, max_depth=2, min_samples_leaf=20, subsample=0.7, random_state=0
        ).fit(np.concatenate(features(network, examples)), is_right)
        return cls(network, [as_json(stage.tree_) for [stage] in boosted.estimators_])

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        return of_shortlists(self._score, examples)

    def _score(self, examples: Sequence[Example]) -> list[Array]:
        each = features(self.network, examples)
        rows = np.concatenate(each)
        scores = sum((leaves(tree, rows) for tree in self.trees), _TIE_BREAK * (rows[:, 0] + rows[:, -1]))
        return np.split(scores, np.cumsum([len(own) for own in each[:-1]]))


def features(network: NetworkScorer, examples: Sequence[Example]) -> list[Array]:
    """(candidate, 5): the labels' mean, sum and max, then BM25 as it is and as a share of the list's best."""
    pairs = zip(network.outputs(examples, "pooled"), bm25(examples), strict=True)
    return [
        np.column_stack([pooled, words, words / max(words.max(), 1e-6)]).astype(np.float32)
        for pooled, words in pairs
    ]


def as_json(tree: Any) -> Json:
    nodes = {"feature": tree.feature, "threshold": tree.threshold, "value": _RATE * tree.value.ravel()}
    nodes |= {"left": tree.children_left, "right": tree.children_right}
    return {name: values.tolist() for name, values in nodes.items()}


def leaves(tree: Json, rows: Array) -> Array:
    feature, threshold, left, right = (
        np.array(tree[name]) for name in ("feature", "threshold", "left", "right")
    )
    nodes = np.zeros(len(rows), int)
    while len(going := np.flatnonzero(left[nodes] >= 0)):
        at = nodes[going]
        nodes[going] = np.where(rows[going, feature[at]] <= threshold[at], left[at], right[at])
    return np.asarray(np.array(tree["value"])[nodes])
