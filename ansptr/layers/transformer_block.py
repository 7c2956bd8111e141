"""The block that BERT, DistilBERT and RoBERTa share. Its weights are imported."""

from typing import Any

import keras
from keras import layers, ops

from ansptr.layers.dropout import Dropout
from ansptr.layers.fused import fused
from ansptr.layers.onnx_operators import converting, onnx_operator
from ansptr.layers.ops import Tensor, fusing, mask_bias
from ansptr.layers.packing import Packing


class TransformerBlock(keras.Layer):
    def __init__(self, hidden: int, heads: int, inner: int, epsilon: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads = heads
        self.query, self.key, self.value, self.merge, self.narrow = (
            imported_dense(hidden, name) for name in ("query", "key", "value", "merge", "narrow")
        )
        self.widen = _GeluDense(inner, kernel_initializer="zeros", name="widen")
        self.attention_norm = Norm(epsilon=epsilon, name="attention_norm")
        self.output_norm = Norm(epsilon=epsilon, name="output_norm")

    def build(self, states_shape: object) -> None:
        """The layers build themselves when first called."""

    def call(
        self, states: Tensor, *, packing: Packing, drop: Dropout, wanted: Tensor | None = None
    ) -> Tensor:
        """`states` are packed. The result is for all tokens, or for as many `wanted` ones from each row."""
        key, value = packing.unpack(self.key(states)), packing.unpack(self.value(states))
        if wanted is not None:
            states, packing = ops.take(states, wanted, axis=0), Packing(packing.real)
        found = _attend(packing.unpack(self.query(states)), key, value, packing.real, self.heads)
        states = self.attention_norm(states + drop.each(self.merge(packing.pack(found))))
        return self.output_norm(states + drop.each(self.narrow(self.widen(states))))


def _attend(query: Tensor, key: Tensor, value: Tensor, real: Tensor, heads: int) -> Tensor:
    if converting.get():
        inputs = [query, key, value, None, ops.cast(real, "int32")]
        return onnx_operator("com.microsoft.MultiHeadAttention", inputs, query.shape, num_heads=heads)
    width = query.shape[-1] // heads
    query, key, value = (
        ops.transpose(ops.reshape(each, (ops.shape(real)[0], -1, heads, width)), (0, 2, 1, 3))
        for each in (query, key, value)
    )  # each (batch, head, token, width)
    scores = ops.matmul(query * width**-0.5, ops.transpose(key, (0, 1, 3, 2)))
    found = ops.matmul(ops.softmax(scores + mask_bias(real, scores.dtype)[:, None, None]), value)
    return ops.reshape(ops.transpose(found, (0, 2, 1, 3)), (ops.shape(real)[0], -1, heads * width))


class Norm(layers.LayerNormalization):
    def call(self, inputs: Tensor) -> Tensor:
        if converting.get():
            weighted = [inputs, self.gamma, self.beta]
            return onnx_operator("LayerNormalization", weighted, inputs.shape, epsilon=self.epsilon)
        if fusing.get():
            return fused(_normalized, inputs, self.gamma, self.beta, epsilon=self.epsilon)
        return super().call(inputs)


def _normalized(x: Tensor, gamma: Tensor, beta: Tensor, epsilon: float) -> Tensor:
    centred = x - ops.mean(x, -1, keepdims=True)
    return centred * ops.rsqrt(ops.mean(centred * centred, -1, keepdims=True) + epsilon) * gamma + beta


class _UnfusedDense(layers.Dense):
    """The extra axis stops oneDNN fusing the bias into the product, which would halve its speed."""

    def call(self, inputs: Tensor) -> Tensor:
        if converting.get():
            return onnx_operator("Gemm", [inputs, self.kernel, self.bias], (None, self.units))
        return ops.squeeze(ops.expand_dims(ops.matmul(inputs, self.kernel), 0) + self.bias, 0)


class _GeluDense(_UnfusedDense):
    def call(self, inputs: Tensor) -> Tensor:
        if converting.get():
            return onnx_operator("com.microsoft.Gelu", [super().call(inputs)], (None, self.units))
        if fusing.get():
            return fused(_biased_gelu, ops.matmul(inputs, self.kernel), self.bias)
        return _biased_gelu(super().call(inputs), 0.0)


def _biased_gelu(x: Tensor, bias: Tensor) -> Tensor:
    x = x + bias
    return 0.5 * x * (1 + ops.erf(x * 0.5**0.5))


def imported_dense(units: int, name: str, initializer: str = "zeros") -> keras.Layer:
    return _UnfusedDense(units, kernel_initializer=initializer, name=name)
