"""Training batches of choice questions: each right answer among some wrong ones."""

import numpy as np

from ansptr.choice.models.base import ChoiceRecipe
from ansptr.choice.tensors import ChoiceTensors
from ansptr.choice.views import VIEWS, Item
from ansptr.store.files import Array
from ansptr.training.batches import Compiled, Draw, Split
from ansptr.vocabulary.features import Inputs, Layout
from ansptr.vocabulary.words import WordVocabulary

_BATCHES_SORTED_TOGETHER = 8
_POOLED = 0.5
_SAMPLED = 100


class ChoiceBatches:
    def __init__(
        self, tensors: ChoiceTensors, vocabulary: WordVocabulary, recipe: ChoiceRecipe, view: str
    ) -> None:
        self.recipe = recipe
        self.targets: Layout = {}
        self.choices = choices = tensors.train
        self.view = VIEWS[view]
        self.table = vocabulary.describe(choices.tokens.words)
        self.rows = [(example, right) for example in choices.examples for right in example.right]
        self.per_epoch = -(-len(self.rows) // recipe.batch_size)
        self.lists = [np.unique(texts if len(texts) else tensors.answers) for texts in choices.lists]
        used = {example.options for example in choices.examples}
        self.all_answers = np.unique(np.concatenate([tensors.answers, *(self.lists[i] for i in used)]))
        # Where the lists hold other questions' answers, one draw for the whole batch teaches as much.
        if recipe.from_anywhere and self._share_right_elsewhere() > _POOLED:
            self.lists = [self.all_answers] * len(self.lists)
        lengths = np.diff(choices.tokens.bounds)
        self.sizes = np.array([lengths[[right, *example.story]].sum() for example, right in self.rows])

    def _share_right_elsewhere(self) -> float:
        """Of the wrong candidates of some of the questions."""
        some = self.choices.examples[:: len(self.choices.examples) // _SAMPLED + 1]
        wrong = np.concatenate([np.setdiff1d(self.lists[each.options], each.right) for each in some])
        return float(np.isin(wrong, [right for _, right in self.rows]).sum() / max(len(wrong), 1))

    def worth_compiling(self, draw: Draw, progress: float, steps: float) -> Compiled:
        """Each batch has a shape of its own."""
        return Compiled.NOTHING

    def epoch(self, number: int) -> list[Draw]:
        chance = np.random.default_rng([self.recipe.seed, number])
        size = self.recipe.batch_size
        rows = chance.permutation(len(self.rows))
        rows = rows[np.lexsort((self.sizes[rows], np.arange(len(rows)) // (size * _BATCHES_SORTED_TOGETHER)))]
        return [Draw(0, rows[i * size : (i + 1) * size]) for i in chance.permutation(self.per_epoch)]

    def build(self, draw: Draw, step: int, split: Split, progress: float, compiled: Compiled) -> list[Inputs]:
        chance = np.random.default_rng([self.recipe.seed, step, 1])
        most = self.recipe.candidates
        # Questions with one list share a draw from it, so that two towers encode those only once.
        drawn: dict[int, Array] = {}

        def draw_from(texts: Array) -> Array:
            if id(texts) not in drawn:
                drawn[id(texts)] = chance.choice(texts, min(2 * most, len(texts)), replace=False)
            return drawn[id(texts)]

        rows, weight = split.even_out(draw.rows, len(draw.rows), self.recipe.batch_size)
        items, answers = [], []
        others = np.array([self.rows[row][1] for row in draw.rows], np.int32)
        for example, right in (self.rows[row] for row in draw.rows):
            for texts in (self.lists[example.options], self.all_answers):
                offered = draw_from(texts)
                if len(wrong := offered[(offered[:, None] != example.right).all(1)][: most - 1]):
                    break
            if self.recipe.from_anywhere:
                wrong = np.union1d(wrong, np.setdiff1d(others, example.right))
            answers.append(place := chance.integers(len(wrong) + 1))
            items.append(
                Item(example.question, example.story, np.concatenate([wrong[:place], [right], wrong[place:]]))
            )
        places = np.resize(np.arange(len(items)), len(rows))

        def part(mine: slice) -> Inputs:
            inputs = self.view.featurize(self.table, self.choices.tokens, [items[i] for i in places[mine]])
            return inputs | {"answer": np.array(answers, np.int32)[places[mine]], "weight": weight[mine]}

        return split.parts(part, chance)
