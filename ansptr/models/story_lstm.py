"""`story-lstm`: `<S> story <S> question <S> A <S> B <S> C <S> D` in up to 300 steps.

It goes through a dense layer and one LSTM, whose last output feeds a four-way softmax.
"""

from keras import layers, ops

from ansptr.choice.views import OPTIONS_IN_A_ROW
from ansptr.layers.dropout import Dropout
from ansptr.layers.lstm import Lstm
from ansptr.layers.ops import Tensor, at_last, step_mask, swap
from ansptr.models.architecture import Architecture
from ansptr.models.choice_model import ChoiceModel, only_choices


class StoryLstm(ChoiceModel):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.project = layers.Dense(architecture.hidden, name="project")
        self.encoder = Lstm(architecture.hidden, bidirectional=False, name="encoder")
        self.choose = layers.Dense(OPTIONS_IN_A_ROW, name="choose")

    def call(self, inputs: dict[str, Tensor], seed: Tensor | None = None) -> dict[str, Tensor]:
        drop = Dropout(self.architecture.dropout, seed)
        mask, choices = inputs["rows"] != 0, inputs["choices"]
        projected = self.project(drop(self.text_vectors(inputs, "rows")))
        states = swap(self.encoder(projected, step_mask(mask), training=drop.training))
        logits = self.choose(at_last(states, mask))
        return {"scores": only_choices(logits[:, : ops.shape(choices)[1]], choices)}
