"""How well vectors agree with people's ratings of word pairs, and how many analogies they solve."""

import numpy as np

from ansptr.embedding.space import Space
from ansptr.formats.word_tests import Rating
from ansptr.store.files import Array, Json

_ANALOGY_WORDS = 30_000  # as in word2vec's own scorer


def similarity_score(space: Space, ratings: list[Rating]) -> Json:
    """Spearman's correlation of cosines with ratings, over the pairs whose words have vectors."""
    from scipy.stats import spearmanr

    rows, known = _known_rows(space, [[rating.first, rating.second] for rating in ratings])
    cosines = (space.directions[rows[:, 0]] * space.directions[rows[:, 1]]).sum(1)
    values = np.array([rating.value for rating in ratings])[known]
    varies = len(set(cosines)) > 1 and len(set(values)) > 1
    spearman = round(float(spearmanr(cosines, values).statistic), 3) if varies else None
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


def _known_rows(space: Space, groups: list[list[str]]) -> tuple[Array, Array]:
    """The rows of the groups whose words all have vectors, and which groups those are."""
    rows = np.array([[space.find(word) for word in group] for group in groups], float)  # None is NaN
    known = ~np.isnan(rows).any(1)
    return rows[known].astype(int), known
