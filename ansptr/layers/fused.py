"""Compile the arithmetic between a transformer's products, and leave the products to oneDNN.

On a CPU, XLA's products are the slower, and uncompiled arithmetic takes nearly half of a step.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import tensorflow as tf

from ansptr.layers.ops import Tensor


def fused(function: Callable[..., Tensor], *tensors: Tensor, **constants: float) -> Tensor:
    """`function` of these, in float32. Only they are kept for the gradient, which computes it again."""
    forward, backward = _compiled(function, *constants.items())

    @tf.custom_gradient
    def call(*inputs: Tensor) -> tuple[Tensor, Callable[[Tensor], list[Tensor]]]:
        return forward(*inputs), lambda slope: backward(slope, *inputs)

    return call(*map(tf.convert_to_tensor, tensors))


@cache
def _compiled(function: Callable[..., Tensor], *constants: tuple[str, float]) -> tuple[Any, Any]:
    def forward(*inputs: Tensor) -> Tensor:
        exact = (tf.cast(each, tf.float32) for each in inputs)
        return tf.cast(function(*exact, **dict(constants)), inputs[0].dtype)

    def backward(slope: Tensor, *inputs: Tensor) -> Any:
        return tf.gradients(forward(*inputs), inputs, slope)

    return tuple(tf.function(each, jit_compile=True, autograph=False) for each in (forward, backward))
