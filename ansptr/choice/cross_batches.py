"""A cross-encoder's training batches: a row for each right answer, and for some wrong ones beside it."""

from collections.abc import Sequence

import numpy as np

from ansptr.choice.models.base import ChoiceRecipe
from ansptr.choice.pairs import IN_TRAINING, text_pair
from ansptr.choice.scorers import CROSS_SHORTLIST, shortened
from ansptr.choice.views import in_turn
from ansptr.formats.example import Example
from ansptr.training.batches import Compiled, Draw, Split
from ansptr.vocabulary.features import Inputs, Layout
from ansptr.vocabulary.word_pieces import PieceVocabulary


class CrossBatches:
    def __init__(
        self, examples: Sequence[Example], vocabulary: PieceVocabulary, recipe: ChoiceRecipe
    ) -> None:
        """Every example lists its candidates."""
        self.vocabulary, self.recipe = vocabulary, recipe
        self.targets: Layout = {"choices": ((None, None), "int32")}
        self.rows = [(example, gold.text) for example in examples for gold in example.answers]
        self.per_epoch = -(-len(self.rows) // recipe.batch_size)

    def worth_compiling(self, draw: Draw, progress: float, steps: float) -> Compiled:
        """Each batch has a shape of its own."""
        return Compiled.NOTHING

    def epoch(self, number: int) -> list[Draw]:
        rows = np.random.default_rng([self.recipe.seed, number]).permutation(len(self.rows))
        return [Draw(0, part) for part in np.array_split(rows, self.per_epoch)]

    def build(self, draw: Draw, step: int, split: Split, progress: float, compiled: Compiled) -> list[Inputs]:
        chance = np.random.default_rng([self.recipe.seed, step, 1])
        groups = [self._group(example, right, chance) for example, right in (self.rows[i] for i in draw.rows)]
        places, weight = split.even_out(np.arange(len(groups)), len(groups), self.recipe.batch_size)

        def part(mine: slice) -> Inputs:
            own = [groups[place] for place in places[mine]]
            inputs = self.vocabulary.rows([pair for group in own for pair in group])
            choices = in_turn([len(group) for group in own])
            return inputs | {
                "choices": choices,
                "answer": np.zeros(len(own), np.int32),
                "weight": weight[mine],
            }

        return split.parts(part, chance)

    def _group(
        self, example: Example, right: str, chance: np.random.Generator
    ) -> list[tuple[list[int], list[int]]]:
        """The right one first. Of a long list, the wrong ones are those that would be read in ranking it."""
        ([short], _), golds = shortened([example], CROSS_SHORTLIST), {gold.text for gold in example.answers}
        order = chance.permutation(len(short.candidates))
        wrong = [text for i in order if (text := short.candidates[i]) not in golds]
        pairs = [
            text_pair(example, text, IN_TRAINING) for text in (right, *wrong[: self.recipe.candidates - 1])
        ]
        return list(zip(*map(self.vocabulary.first_ids, zip(*pairs, strict=True)), strict=True))
