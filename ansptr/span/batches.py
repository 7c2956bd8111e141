"""Training batches of span questions."""

from collections import Counter

import numpy as np

from ansptr.span.buckets import SIDES
from ansptr.span.corpus import NO_ANSWER
from ansptr.span.models.base import SpanRecipe
from ansptr.span.tensors import SpanTensors
from ansptr.store.files import Array
from ansptr.text.tokens import PADDING
from ansptr.training.batches import Compiled, Draw, Split
from ansptr.vocabulary.features import Inputs, Layout
from ansptr.vocabulary.word_pieces import ROW_LAYOUT
from ansptr.vocabulary.words import UNRANKED

EXCERPT = 64
_MARGIN = 10  # tokens that an excerpt keeps on each side of the answer
_ROUND = 4  # a transformer's rows are padded to a multiple of this, so that few shapes are compiled
# The steps that repay compiling a transformer's arithmetic, the loops for one question length, and one shape.
_REPAYS_ARITHMETIC, _REPAYS_LOOPS, _REPAYS_WHOLE = 300, 60, 400
_RARE_SHAPE = 0.02  # of the batches; each compiled shape holds memory, however long the run
_COMMON_WORDS = 200
_LOWER_CASE_PASSAGES = 0.25  # of the rows whose question is in lower case


class SpanBatches:
    def __init__(self, tensors: SpanTensors, recipe: SpanRecipe, has_null: bool) -> None:
        self.tensors = tensors
        self.recipe = recipe
        self.has_null = has_null
        self.featurize = tensors.vocabulary.featurizer(tensors.words)
        self.question_mark = tensors.words.index("?") if "?" in tensors.words else PADDING
        self.targets: Layout = {"teacher": ((None, 2, None), "float32")} if tensors.manifest.teacher else {}
        draws = self.epoch(0)
        self.per_epoch = len(draws)
        self._per_bucket = Counter(draw.bucket for draw in draws if self._is_full(draw))

    def worth_compiling(self, draw: Draw, progress: float, steps: float) -> Compiled:
        if self.tensors.vocabulary.is_slow:
            return Compiled.PARTS if steps >= _REPAYS_ARITHMETIC else Compiled.NOTHING
        if not self._is_full(draw):
            return Compiled.NOTHING
        widths = [bucket.question_length for bucket in self.tensors.buckets]
        as_wide = (
            sum(n for i, n in self._per_bucket.items() if widths[i] == widths[draw.bucket]) / self.per_epoch
        )
        share, phase = self._per_bucket[draw.bucket] / self.per_epoch, 1 - self.recipe.excerpts
        if progress < self.recipe.excerpts:
            share, phase = as_wide, self.recipe.excerpts
        if share >= _RARE_SHAPE and steps * phase * share >= _REPAYS_WHOLE:
            return Compiled.WHOLE
        return Compiled.PARTS if steps * as_wide >= _REPAYS_LOOPS else Compiled.NOTHING

    def _is_full(self, draw: Draw) -> bool:
        """Enough so to be padded to a compiled batch's size."""
        return 3 * len(draw.rows) >= self.recipe.batch_size

    def epoch(self, number: int) -> list[Draw]:
        """With a fresh sample of negatives."""
        chance = np.random.default_rng([self.recipe.seed, number])
        size = self.recipe.batch_size
        draws = []
        for index, bucket in enumerate(self.tensors.buckets):
            given = ~bucket.negative if self.has_null else bucket.answer[:, 0] != NO_ANSWER
            negatives = chance.permutation(np.flatnonzero(bucket.negative & self.has_null))
            sample = negatives[: round(len(negatives) * self.recipe.negatives)]
            rows = chance.permutation(np.concatenate([np.flatnonzero(given), sample]))
            if self.tensors.vocabulary.is_slow:  # its padding costs as much as text
                rows = rows[np.argsort(bucket.lengths[rows], kind="stable")]
            draws += [Draw(index, rows[i : i + size]) for i in range(0, len(rows), size)]
        return [draws[i] for i in chance.permutation(len(draws))]

    def build(self, draw: Draw, step: int, split: Split, progress: float, compiled: Compiled) -> list[Inputs]:
        recipe, bucket = self.recipe, self.tensors.buckets[draw.bucket]
        chance = np.random.default_rng([recipe.seed, step, 1])
        least = len(draw.rows) if compiled is Compiled.NOTHING else recipe.batch_size
        rows, weight = split.even_out(draw.rows, least, recipe.batch_size)
        # Each is (2, batch, token): the ids and their mask, which are cut alike.
        passage, question = (
            np.stack([bucket.read(side, rows), bucket.read(f"{side}_mask", rows)]) for side in SIDES
        )
        answer = bucket.answer[rows]
        is_rounded = compiled is Compiled.PARTS and self.tensors.vocabulary.is_slow
        if compiled is not Compiled.WHOLE:
            longest = (side[1].sum(1).max() for side in (passage, question))
            widths = [length + is_rounded * (-length % _ROUND) for length in longest]
            passage = passage[..., : widths[0]]
            if (
                is_rounded or compiled is Compiled.NOTHING
            ):  # a compiled loop attends to a fixed number of words
                question = question[..., : widths[1]]
        targets = {name: bucket.read(name, rows)[..., : passage.shape[-1]] for name in self.targets}
        if progress < recipe.excerpts and passage.shape[-1] > EXCERPT:
            places, answer = _excerpt(passage[1].sum(1), answer, chance)
            passage = np.take_along_axis(passage, places[None], axis=2)
            targets = {name: np.take_along_axis(each, places[:, None], 2) for name, each in targets.items()}
        masks = passage[1].astype(bool), question[1].astype(bool)
        passage, question = passage[0], question[0]
        self._lower_some(passage, question, masks[1], chance)
        sides = {"passage": passage, "question": question} if recipe.word_dropout else {}
        unlucky = {side: chance.random(ids.shape) < recipe.word_dropout for side, ids in sides.items()}

        def part(mine: slice) -> Inputs:
            inputs = self.featurize(passage[mine], question[mine], (masks[0][mine], masks[1][mine]))
            for side, chosen in unlucky.items():
                _hide_words(inputs, side, chosen[mine])
            if is_rounded:
                padding = (0, 0), (0, -inputs["ids"].shape[1] % _ROUND)
                inputs |= {name: np.pad(inputs[name], padding) for name in ROW_LAYOUT}
            inputs |= {name: each[mine].astype(np.float32) for name, each in targets.items()}
            return inputs | {"answer": answer[mine], "weight": weight[mine]}

        return split.parts(part, chance)

    def _lower_some(
        self, passage: Array, question: Array, question_mask: Array, chance: np.random.Generator
    ) -> None:
        luck = chance.random(len(question))
        casual = luck < self.recipe.lower_case
        question[casual] = self.tensors.lowered[question[casual]]
        is_last = ~np.roll(question_mask, -1, axis=1)
        is_last[:, 0] = False
        dropped = casual[:, None] & is_last & (question == self.question_mark)
        question[dropped], question_mask[dropped] = PADDING, False
        whole = luck < self.recipe.lower_case * _LOWER_CASE_PASSAGES
        passage[whole] = self.tensors.lowered[passage[whole]]


def _hide_words(inputs: Inputs, side: str, chosen: Array) -> None:
    """Leave only their shapes and matches, so that a passage cannot be known by its words."""
    ranks = inputs[f"{side}_ranks"]
    hidden = chosen & ((ranks > _COMMON_WORDS) | (ranks == UNRANKED))
    inputs[f"{side}_vectors"][hidden], ranks[hidden] = 0, UNRANKED


def _excerpt(lengths: Array, answer: Array, chance: np.random.Generator) -> tuple[Array, Array]:
    """The places of a random stretch around each answer, and the answers there.

    Most of what there is to learn early on is there.
    """
    first, last = answer.T
    answered = first != NO_ANSWER
    highest = np.where(answered, first - _MARGIN, lengths)
    lowest = np.where(answered, np.minimum(last + 1 + _MARGIN - EXCERPT, highest), -EXCERPT)
    starts = chance.integers(lowest, highest + 1).clip(0, np.maximum(lengths - EXCERPT, 0))[:, None]
    moved = np.where(answered[:, None], np.minimum(answer - starts, EXCERPT - 1), NO_ANSWER)
    return starts + np.arange(EXCERPT), moved.astype(np.int32)
