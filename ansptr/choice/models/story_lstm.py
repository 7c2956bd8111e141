"""`story-lstm`: `<S> story <S> question <S> A <S> B <S> C <S> D` in up to 300 steps.

It goes through a dense layer and one LSTM, whose last output feeds a four-way softmax.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.choice.views import ONE_ROW, OPTIONS_IN_A_ROW
from ansptr.training.model import Forward, Tensors
from ansptr.training.options import Hidden

if TYPE_CHECKING:
    from ansptr.training.graph import Graph


@dataclass(frozen=True, kw_only=True)
class StoryLstm(ChoiceModel):
    name = "story-lstm"
    recipe = ChoiceRecipe(learning_rate=0.001, batch_size=30, candidates=OPTIONS_IN_A_ROW)
    ignores = ("candidates",)
    view = ONE_ROW

    hidden: Hidden = 512

    def define(self, graph: Graph) -> Forward:
        from keras import layers, ops

        from ansptr.layers import Dropout, Lstm
        from ansptr.layers.choices import only_choices
        from ansptr.layers.ops import at_last, step_mask, swap

        project = graph.add(layers.Dense(self.hidden, name="project"))
        encoder = graph.add(Lstm(self.hidden, bidirectional=False, name="encoder"))
        choose = graph.add(layers.Dense(OPTIONS_IN_A_ROW, name="choose"))

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            mask, choices = inputs["rows"] != 0, inputs["choices"]
            projected = project(drop(graph.text_words(inputs, "rows")))
            states = swap(encoder(projected, step_mask(mask), training=drop.training))
            logits = choose(at_last(states, mask))
            return {"scores": only_choices(logits[:, : ops.shape(choices)[1]], choices)}

        return forward
