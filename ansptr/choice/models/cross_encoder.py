"""A transformer that reads a question with one candidate, and gives one logit. Its weights are imported."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.runtimes.onnx import RANKER_GRAPH
from ansptr.span.models.transformer import Encoder, Transformer
from ansptr.training.model import Forward, Tensor, Tensors
from ansptr.training.recipe import Recipe
from ansptr.vocabulary.features import Layout
from ansptr.vocabulary.word_pieces import ROW_LAYOUT

if TYPE_CHECKING:
    from ansptr.training.graph import Graph


@dataclass(frozen=True, kw_only=True)
class CrossEncoderModel(Encoder, ChoiceModel):
    """Gives (row,) `scores`."""

    name = "cross-encoder"
    recipe = ChoiceRecipe(
        learning_rate=0.00006, weight_decay=0.01, batch_size=8, epochs=1, candidates=6, least_steps=80
    )
    continues = Transformer.name
    reads_text = True

    activation: str = "tanh"  # of the layer between the first marker's state and the score

    def recipe_for_fine_tuning(self) -> Recipe:
        return self.recipe

    def graph_in(self, folder: Path) -> str:
        return RANKER_GRAPH if (folder / RANKER_GRAPH).is_file() else super().graph_in(folder)

    def losses(self, outputs: Tensors, answer: Tensor) -> Tensor:
        from ansptr.layers.choices import by_choice, only_choices

        choices = outputs["choices"]
        return super().losses(
            {"scores": only_choices(by_choice(outputs["scores"], choices), choices)}, answer
        )

    def layout(self) -> Layout:
        return ROW_LAYOUT

    def define(self, graph: Graph) -> Forward:
        from keras import activations, ops

        from ansptr.layers import Dropout
        from ansptr.layers.transformer_block import imported_dense

        encode = self.define_encoder(graph)
        # After a reader's encoder these are new, and would never move if both were zeros.
        pool = graph.add(imported_dense(self.hidden, "pool", "glorot_uniform"))
        score = graph.add(imported_dense(1, "score"))

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            first = encode(inputs, 0 * inputs["ids"][:, :1], drop)
            pooled = activations.get(self.activation)(pool(first))
            return {"scores": ops.squeeze(score(drop.each(pooled)), -1)}

        return forward
