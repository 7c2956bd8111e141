"""Training batches. Each follows from the seed, the epoch and the step alone, so a run can resume."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ansptr.storage import Array
from ansptr.tensors.features import Inputs, featurize
from ansptr.tensors.folder import Tensors
from ansptr.text.corpus import NO_ANSWER
from ansptr.text.tokens import PADDING
from ansptr.training.recipe import Recipe

EXCERPT = 64
_MARGIN = 10  # tokens that an excerpt keeps on each side of the answer
_LOWER_CASE_PASSAGES = 0.25  # of the rows whose question is in lower case


class Draw(NamedTuple):
    """A batch's rows in its bucket."""

    bucket: int
    rows: Array


class Batches:
    def __init__(self, tensors: Tensors, recipe: Recipe, has_null: bool) -> None:
        self.tensors = tensors
        self.recipe = recipe
        self.has_null = has_null
        self.table = tensors.lexicon.describe(tensors.words)
        self.question_mark = tensors.words.index("?") if "?" in tensors.words else PADDING
        self._per_bucket = Counter(draw.bucket for draw in self.epoch(0))
        self.per_epoch = self._per_bucket.total()

    def alike_per_epoch(self, draw: Draw, excerpts: bool) -> int:
        """How many of an epoch's batches have this one's shape."""
        if not excerpts:
            return self._per_bucket[draw.bucket]
        widths = [bucket.question.shape[1] for bucket in self.tensors.buckets]
        return sum(count for i, count in self._per_bucket.items() if widths[i] == widths[draw.bucket])

    def epoch(self, number: int) -> list[Draw]:
        """Every example once, with a fresh sample of negatives. All epochs are equally long."""
        chance = np.random.default_rng([self.recipe.seed, number])
        size = self.recipe.batch_size
        draws = []
        for index, bucket in enumerate(self.tensors.buckets):
            given = ~bucket.negative if self.has_null else bucket.answer[:, 0] != NO_ANSWER
            negatives = chance.permutation(np.flatnonzero(bucket.negative & self.has_null))
            sample = negatives[: round(len(negatives) * self.recipe.negatives)]
            rows = chance.permutation(np.concatenate([np.flatnonzero(given), sample]))
            draws += [Draw(index, rows[i : i + size]) for i in range(0, len(rows), size)]
        return [draws[i] for i in chance.permutation(len(draws))]

    def build(self, draw: Draw, step: int, shards: int, excerpts: bool, fixed_shape: bool) -> list[Inputs]:
        """One part for each worker: the network's inputs, `answer`, `weight` and a dropout `seed`."""
        chance = np.random.default_rng([self.recipe.seed, step, 1])
        bucket = self.tensors.buckets[draw.bucket]
        # Rows are repeated, with no weight, until they divide evenly.
        size = -(-(self.recipe.batch_size if fixed_shape else len(draw.rows)) // shards) * shards
        rows = np.resize(draw.rows, size)
        weight = ((np.arange(size) < len(draw.rows)) / self.recipe.batch_size).astype(np.float32)
        passage, question, answer = bucket.passage[rows], bucket.question[rows], bucket.answer[rows]
        lengths, question_lengths = bucket.passage_mask[rows].sum(1), bucket.question_mask[rows].sum(1)
        if not fixed_shape:
            passage, question = passage[:, : lengths.max()], question[:, : question_lengths.max()]
        if excerpts and passage.shape[1] > EXCERPT:
            passage, answer = _excerpt(passage, lengths, answer, chance)
        self._lower_some(passage, question, chance)

        batch = featurize(self.table, passage, question) | {"answer": answer, "weight": weight}
        return [
            {name: values[shard::shards] for name, values in batch.items()}
            | {"seed": chance.integers(1 << 30, size=2, dtype=np.int32)}
            for shard in range(shards)
        ]

    def _lower_some(self, passage: Array, question: Array, chance: np.random.Generator) -> None:
        luck = chance.random(len(question))
        casual = luck < self.recipe.lower_case
        question[casual] = self.tensors.lowered[question[casual]]
        is_last = np.roll(question, -1, axis=1) == PADDING
        is_last[:, 0] = False
        question[casual[:, None] & is_last & (question == self.question_mark)] = PADDING
        whole = luck < self.recipe.lower_case * _LOWER_CASE_PASSAGES
        passage[whole] = self.tensors.lowered[passage[whole]]


def _excerpt(
    passage: Array, lengths: Array, answer: Array, chance: np.random.Generator
) -> tuple[Array, Array]:
    """A random stretch around each answer. Most of what there is to learn early on is there."""
    first, last = answer.T
    answered = first != NO_ANSWER
    highest = np.where(answered, first - _MARGIN, lengths)
    lowest = np.where(answered, np.minimum(last + 1 + _MARGIN - EXCERPT, highest), -EXCERPT)
    starts = chance.integers(lowest, highest + 1).clip(0, np.maximum(lengths - EXCERPT, 0))[:, None]
    moved = np.where(answered[:, None], np.minimum(answer - starts, EXCERPT - 1), NO_ANSWER)
    return np.take_along_axis(passage, starts + np.arange(EXCERPT), axis=1), moved.astype(np.int32)
