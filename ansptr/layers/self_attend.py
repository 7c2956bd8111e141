"""Attention from each passage word to the passage's other words."""

import keras
from keras import ops

from ansptr.layers.ops import MASKED, Tensor, swap


class SelfAttend(keras.Layer):
    """What to add to each state. It starts at zero, so it can join a network that is already trained."""

    def build(self, states_shape: tuple[int, ...]) -> None:
        width = states_shape[-1]
        self.kernel = self.add_weight((width, 3 * (width // 2)), name="kernel")
        self.output_kernel = self.add_weight((2 * (width // 2), width), "zeros", name="output_kernel")

    def call(self, states: Tensor, bias: Tensor) -> Tensor:
        """`states` and the result are (time, batch, width); `bias` is their `mask_bias`."""
        queries, keys, values = ops.split(ops.matmul(swap(states), self.kernel), 3, axis=-1)
        scores = ops.matmul(queries * keys.shape[-1] ** -0.5, ops.transpose(keys, (0, 2, 1)))
        # Half of the mask, so that a word with no others still prefers itself to the padding.
        places = ops.arange(ops.shape(scores)[1])
        itself = ops.cast(ops.equal(places[:, None], places), scores.dtype) * (MASKED / 2)
        found = ops.matmul(ops.softmax(scores + itself + ops.expand_dims(bias, 1)), values)
        return swap(ops.matmul(ops.concatenate([found, found * values], -1), self.output_kernel))
