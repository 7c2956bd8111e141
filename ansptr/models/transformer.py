"""The encoder that BERT, DistilBERT and RoBERTa share, with a span head. Its weights are imported."""

from typing import Any

import keras
from keras import layers, ops

from ansptr.layers.dropout import Dropout
from ansptr.layers.ops import Tensor, mask_bias
from ansptr.models.architecture import Architecture
from ansptr.models.span_model import SpanModel
from ansptr.vocabulary.word_pieces import PIECE_LAYOUT


class Block(keras.Layer):
    def __init__(self, hidden: int, heads: int, inner: int, epsilon: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads = heads
        self.query, self.key, self.value, self.merge, self.narrow = (
            _dense(hidden, name) for name in ("query", "key", "value", "merge", "narrow")
        )
        self.widen = _dense(inner, "widen")
        self.attention_norm = layers.LayerNormalization(epsilon=epsilon, name="attention_norm")
        self.output_norm = layers.LayerNormalization(epsilon=epsilon, name="output_norm")

    def build(self, states_shape: object) -> None:
        """The layers build themselves when first called."""

    def call(self, states: Tensor, bias: Tensor, *, drop: Dropout) -> Tensor:
        """`states` is (batch * token, hidden), so that each dense layer is one product."""
        width = states.shape[-1] // self.heads
        query, key, value = (
            ops.transpose(ops.reshape(dense(states), (*ops.shape(bias), self.heads, width)), (0, 2, 1, 3))
            for dense in (self.query, self.key, self.value)
        )  # each (batch, head, token, width)
        scores = ops.matmul(query * width**-0.5, ops.transpose(key, (0, 1, 3, 2)))
        found = ops.matmul(ops.softmax(scores + bias[:, None, None]), value)
        found = ops.reshape(ops.transpose(found, (0, 2, 1, 3)), (-1, states.shape[-1]))
        states = self.attention_norm(states + drop.each(self.merge(found)))
        widened = ops.gelu(self.widen(states), approximate=False)
        return self.output_norm(states + drop.each(self.narrow(widened)))


class Transformer(SpanModel):
    """Logits are relative to the first marker's, which stands for "not here"."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.layout = PIECE_LAYOUT
        sizes, hidden = architecture.encoder, architecture.hidden
        self.pieces, self.positions, self.segments = (
            layers.Embedding(sizes[name], hidden, embeddings_initializer="zeros", name=name)
            for name in ("pieces", "positions", "segments")
        )
        self.input_norm = layers.LayerNormalization(epsilon=sizes["epsilon"], name="input_norm")
        self.blocks = [
            Block(hidden, sizes["heads"], sizes["inner"], sizes["epsilon"], name=f"block_{i}")
            for i in range(sizes["blocks"])
        ]
        self.point = _dense(2, "point")

    def call(self, inputs: dict[str, Tensor], seed: Tensor | None = None) -> dict[str, Tensor]:
        drop = Dropout(self.architecture.dropout, seed)
        batch, length = ops.shape(inputs["ids"])
        places = self.positions(ops.arange(length))
        states = self.pieces(inputs["ids"]) + self.segments(inputs["segments"]) + places
        states = drop.each(self.input_norm(ops.reshape(states, (-1, self.architecture.hidden))))
        for block in self.blocks:
            states = block(states, mask_bias(inputs["mask"]), drop=drop)
        logits = ops.reshape(self.point(states), (batch, length, 2))
        start, end = (
            ops.take_along_axis(side - side[:, :1], inputs["passage_places"], axis=1)
            + mask_bias(inputs["passage_mask"], self.compute_dtype)
            for side in ops.unstack(logits, axis=-1)
        )
        return {"start_logits": start, "end_logits": end}


class _UnfusedDense(layers.Dense):
    """The extra axis stops oneDNN fusing the bias into the product, which would halve its speed."""

    def call(self, inputs: Tensor) -> Tensor:
        return ops.squeeze(ops.expand_dims(ops.matmul(inputs, self.kernel), 0) + self.bias, 0)


def _dense(units: int, name: str) -> keras.Layer:
    return _UnfusedDense(units, kernel_initializer="zeros", name=name)
