"""A transformer that gives one vector for a text, the mean of its states. Its weights are imported."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ansptr.span.models.transformer import Encoder
from ansptr.training.model import Forward, Tensors
from ansptr.vocabulary.features import Layout
from ansptr.vocabulary.word_pieces import ROW_LAYOUT

if TYPE_CHECKING:
    from ansptr.training.graph import Graph


@dataclass(frozen=True, kw_only=True)
class SentenceEncoderModel(Encoder):
    """Gives (batch, hidden) `vectors` of unit length."""

    name = "sentence-encoder"

    def layout(self) -> Layout:
        return ROW_LAYOUT

    def define(self, graph: Graph) -> Forward:
        from keras import ops

        from ansptr.layers import Dropout

        encode = self.define_encoder(graph)

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            batch, length = ops.shape(inputs["ids"])
            states = encode(inputs, 0 * inputs["ids"] + ops.arange(length), drop)
            real = ops.expand_dims(ops.cast(inputs["mask"], states.dtype), -1)
            total = ops.sum(ops.reshape(states, (batch, length, self.hidden)) * real, 1)
            return {"vectors": total / ops.sqrt(ops.sum(total * total, -1, keepdims=True))}

        return forward
