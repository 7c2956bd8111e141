"""A transformer that reads a question with one candidate, and gives one logit. Its weights are imported."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ansptr.span.models.transformer import Encoder
from ansptr.training.model import Forward, Tensors
from ansptr.vocabulary.features import Layout
from ansptr.vocabulary.word_pieces import ROW_LAYOUT

if TYPE_CHECKING:
    from ansptr.training.graph import Graph


@dataclass(frozen=True, kw_only=True)
class CrossEncoderModel(Encoder):
    """Gives (batch,) `scores`."""

    name = "cross-encoder"

    activation: str = "tanh"  # of the layer between the first marker's state and the score

    def layout(self) -> Layout:
        return ROW_LAYOUT

    def define(self, graph: "Graph") -> Forward:
        from keras import activations, ops

        from ansptr.layers import Dropout
        from ansptr.layers.transformer_block import imported_dense

        encode = self.define_encoder(graph)
        pool, score = graph.add(imported_dense(self.hidden, "pool")), graph.add(imported_dense(1, "score"))

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            first = encode(inputs, 0 * inputs["ids"][:, :1], drop)
            pooled = activations.get(self.activation)(pool(first))
            return {"scores": ops.squeeze(score(drop.each(pooled)), -1)}

        return forward
