"""`stacked-blstm` (Wang and Nyberg, ACL 2015): `question <S> answer` through three BiLSTMs.

The label is predicted at each step. The LSTMs are trained on the mean of those predictions. The score
weighs their mean, sum and max, by a logistic regression where the paper has boosted trees.
"""

from keras import initializers, layers, ops

from ansptr.layers.dropout import Dropout
from ansptr.layers.lstm import Lstm
from ansptr.layers.ops import MASKED, Tensor, masked_max, masked_mean, step_mask, swap
from ansptr.models.architecture import Architecture
from ansptr.models.choice_model import ChoiceModel, by_choice, only_choices

_LAYERS = 3
_SUM_SCALE = 0.02  # brings the sum to the size of the other two


class StackedBlstm(ChoiceModel):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.stack = [Lstm(architecture.hidden, name=f"read_{i}") for i in range(_LAYERS)]
        self.label = layers.Dense(1, "sigmoid", name="label")
        self.combine = layers.Dense(1, kernel_initializer=initializers.Constant(1 / 3), name="combine")

    def call(self, inputs: dict[str, Tensor], seed: Tensor | None = None) -> dict[str, Tensor]:
        drop = Dropout(self.architecture.dropout, seed)
        states, mask = self.text_vectors(inputs, "rows"), inputs["rows"] != 0
        for lstm in self.stack:
            states = lstm(drop(states), step_mask(mask), training=drop.training)
        labels = self.label(swap(states))  # (pair, time, 1)
        mean, total = masked_mean(labels, mask), ops.sum(labels * swap(step_mask(mask)), 1)
        pooled = ops.concatenate([mean, _SUM_SCALE * total, masked_max(labels, mask)], -1)
        scores = ops.squeeze(self.combine(ops.stop_gradient(pooled)), -1)
        choices = inputs["choices"]
        return {
            "scores": only_choices(by_choice(scores, choices), choices),
            "mean": by_choice(mean[:, 0], choices),
        }

    def losses_of(self, outputs: dict[str, Tensor], answer: Tensor) -> Tensor:
        right = ops.one_hot(answer, ops.shape(outputs["scores"])[1])
        of_mean = ops.binary_crossentropy(right, outputs["mean"])
        of_scores = ops.binary_crossentropy(right, outputs["scores"], from_logits=True)
        return ops.sum(ops.where(outputs["scores"] > MASKED, of_mean + of_scores, 0.0), 1)
