"""The block that BERT, DistilBERT and RoBERTa share. Its weights are imported."""

from typing import Any

import keras
from keras import layers, ops

from ansptr.layers.dropout import Dropout
from ansptr.layers.ops import Tensor


class TransformerBlock(keras.Layer):
    def __init__(self, hidden: int, heads: int, inner: int, epsilon: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads = heads
        self.query, self.key, self.value, self.merge, self.narrow = (
            imported_dense(hidden, name) for name in ("query", "key", "value", "merge", "narrow")
        )
        self.widen = imported_dense(inner, "widen")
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


class _UnfusedDense(layers.Dense):
    """The extra axis stops oneDNN fusing the bias into the product, which would halve its speed."""

    def call(self, inputs: Tensor) -> Tensor:
        return ops.squeeze(ops.expand_dims(ops.matmul(inputs, self.kernel), 0) + self.bias, 0)


def imported_dense(units: int, name: str) -> keras.Layer:
    return _UnfusedDense(units, kernel_initializer="zeros", name=name)
