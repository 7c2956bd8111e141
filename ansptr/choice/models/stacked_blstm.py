"""`stacked-blstm` (Wang and Nyberg, ACL 2015): `question <S> answer` through three BiLSTMs.

A word that both texts have is marked, which the paper does for names and numbers only. The label is
predicted at each step, and the LSTMs are trained on the mean of those predictions. A logistic regression over
their mean, sum and max picks the weights. The paper's boosted trees, in `choice/trees.py`, then take over.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.training.model import Forward, Tensor, Tensors
from ansptr.training.options import DropoutRate, Hidden, Option

if TYPE_CHECKING:
    from ansptr.training.graph import Graph

_LAYERS = 3
_MARK = 5.0  # about the length of a word's vector
_SUM_SCALE = 0.02  # brings the sum to the size of the other two


@dataclass(frozen=True, kw_only=True)
class StackedBlstm(ChoiceModel):
    name = "stacked-blstm"
    is_boosted = True
    recipe = ChoiceRecipe(learning_rate=0.001, batch_size=16)

    hidden: Hidden = 128
    dropout: DropoutRate = 0.2
    keywords: Annotated[bool, Option(bool, "stacked-blstm's marks on the words that both texts have")] = True

    @property
    def view(self) -> str:  # type: ignore[override]
        return "marked-pairs" if self.keywords else "pairs"

    def define(self, graph: Graph) -> Forward:
        from keras import initializers, layers, ops

        from ansptr.layers import Dropout, Lstm
        from ansptr.layers.choices import by_choice, only_choices
        from ansptr.layers.ops import masked_max, masked_mean, step_mask, swap

        stack = [graph.add(Lstm(self.hidden, name=f"read_{i}")) for i in range(_LAYERS)]
        label = graph.add(layers.Dense(1, "sigmoid", name="label"))
        combine = graph.add(layers.Dense(1, kernel_initializer=initializers.Constant(1 / 3), name="combine"))

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            states, mask, choices = graph.text_words(inputs, "rows"), inputs["rows"] != 0, inputs["choices"]
            for lstm in stack:
                states = drop(states)
                if self.keywords and lstm is stack[0]:
                    marks = _MARK * ops.cast(swap(inputs["keywords"]), states.dtype)
                    states = ops.concatenate([states, marks[..., None]], -1)
                states = lstm(states, step_mask(mask), training=drop.training)
            labels = label(swap(states))  # (pair, time, 1)
            mean, total = masked_mean(labels, mask), ops.sum(labels * swap(step_mask(mask)), 1)
            pooled = ops.concatenate([mean, _SUM_SCALE * total, masked_max(labels, mask)], -1)
            scores = by_choice(ops.squeeze(combine(ops.stop_gradient(pooled)), -1), choices)
            of_choices = by_choice(pooled, choices)
            return {"scores": only_choices(scores, choices), "mean": of_choices[..., 0], "pooled": of_choices}

        return forward

    def losses(self, outputs: Tensors, answer: Tensor) -> Tensor:
        from keras import ops

        from ansptr.layers.ops import MASKED

        right = ops.one_hot(answer, ops.shape(outputs["scores"])[1])
        of_mean = ops.binary_crossentropy(right, outputs["mean"])
        of_scores = ops.binary_crossentropy(right, outputs["scores"], from_logits=True)
        return ops.sum(ops.where(outputs["scores"] > MASKED, of_mean + of_scores, 0.0), 1)
