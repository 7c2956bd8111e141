"""Attention over another text, for all positions at once."""

from typing import Any

import keras
from keras import ops

from ansptr.layers.ops import Tensor, swap


class Attend(keras.Layer):
    """Adds to each state what it finds in the other text: `h + W [c ; h * c]`, normalised."""

    def build(self, states_shape: tuple[int, ...]) -> None:
        width = states_shape[-1]
        # Starting from the identity, a word first attends to the words that are like it.
        self.key_kernel = self.add_weight((width, width), "identity", name="key_kernel")
        self.kernel = self.add_weight((2 * width, width), name="kernel")
        self.bias = self.add_weight((width,), "zeros", name="bias")

    def call(
        self, states: Tensor, other: Tensor, other_bias: Tensor, extra: Any = 0.0
    ) -> tuple[Tensor, Tensor]:
        """New (time, batch, width) states, and the attention. `extra` is added to the states too."""
        width = states.shape[-1]
        other = swap(other)
        keys = ops.matmul(other, self.key_kernel) * width**-0.5
        scores = ops.matmul(swap(states), ops.transpose(keys, (0, 2, 1)))  # (batch, time, other)
        attention = ops.softmax(scores + ops.expand_dims(other_bias, 1))
        found = swap(ops.matmul(attention, other))
        # The other text is short, so it is cheaper to project it before it is spread out.
        direct = swap(ops.matmul(attention, ops.matmul(other, self.kernel[:width]) + self.bias))
        return normalize(states + extra + direct + ops.matmul(states * found, self.kernel[width:])), attention


def normalize(x: Tensor) -> Tensor:
    return x * ops.rsqrt(ops.mean(x * x, -1, keepdims=True) + 1e-5)
