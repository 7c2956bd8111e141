"""Small operations that several layers share."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

import tensorflow as tf
from keras import ops

Tensor = Any
Step = Callable[[list[Tensor], list[Tensor]], tuple[list[Tensor], list[Tensor]]]

MASKED = -1e9
_CHUNK = 8  # steps

# True while a training step is traced, of which XLA is to compile only parts.
fusing: ContextVar[bool] = ContextVar("fusing", default=False)


def swap(x: Tensor) -> Tensor:
    """Between (batch, time, ...) and (time, batch, ...)."""
    return ops.transpose(x, (1, 0, *range(2, len(x.shape))))


def mask_bias(mask: Tensor, dtype: str = "float32") -> Tensor:
    """Added before a softmax, it leaves no weight on the padding."""
    return ops.cast(ops.where(mask, 0.0, MASKED), dtype)


def step_mask(mask: Tensor) -> Tensor:
    """A (batch, time) mask as (time, batch, 1) floats."""
    return ops.expand_dims(ops.cast(swap(mask), "float32"), -1)


def masked_max(states: Tensor, mask: Tensor) -> Tensor:
    """(..., time, width) and (..., time) to (..., width). An empty text gives zeros."""
    return ops.where(ops.any(mask, -1, keepdims=True), ops.max(states + mask_bias(mask)[..., None], -2), 0.0)


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    real = ops.cast(mask, states.dtype)
    return weighted_sum(real / ops.maximum(ops.sum(real, 1, keepdims=True), 1), states)


def at_last(states: Tensor, mask: Tensor) -> Tensor:
    """Each row's state at its last real step."""
    last = ops.sum(ops.cast(mask, "int32"), 1) - 1
    return weighted_sum(ops.one_hot(ops.maximum(last, 0), ops.shape(mask)[1]), states)


def weighted_sum(weights: Tensor, values: Tensor) -> Tensor:
    """(batch, time) and (batch, time, width) to (batch, width)."""
    return ops.squeeze(ops.matmul(ops.expand_dims(weights, 1), values), 1)


def unit(x: Tensor) -> Tensor:
    return x * ops.rsqrt(ops.sum(x * x, -1, keepdims=True) + 1e-12)


def scan(
    step: Step, state: list[Tensor], inputs: Sequence[Tensor], reverse: bool
) -> tuple[list[Tensor], list[Tensor]]:
    """`ops.scan`, whose TensorFlow form can only emit values shaped like its state.

    While `fusing`, XLA compiles a few steps, which then serve texts of any length. The inputs are padded
    with zeros to fit, so such a step must change nothing that is kept.
    """
    if not fusing.get():
        return _loop(step, state, inputs, reverse)
    length = tf.shape(inputs[0])[0]
    padded = (tf.pad(x, [(0, -length % _CHUNK)] + [(0, 0)] * (len(x.shape) - 1)) for x in inputs)
    chunks = [ops.reshape(x, (-1, _CHUNK, *ops.shape(x)[1:])) for x in padded]
    compiled = tf.function(partial(_loop, step, reverse=reverse), jit_compile=True, autograph=False)
    state, outputs = _loop(compiled, state, chunks, reverse)
    return state, [ops.reshape(y, (-1, *ops.shape(y)[2:]))[:length] for y in outputs]


def _loop(
    step: Step, state: list[Tensor], inputs: Sequence[Tensor], reverse: bool
) -> tuple[list[Tensor], list[Tensor]]:
    length = tf.shape(inputs[0])[0]
    # One step outside the loop gives the outputs' shapes. A graph prunes it, as nothing uses it.
    _, samples = step(state, [x[0] for x in inputs])
    arrays = [tf.TensorArray(y.dtype, length, element_shape=y.shape) for y in samples]

    def body(count: Tensor, state: list[Tensor], arrays: list[Any]) -> tuple[Any, ...]:
        time = length - 1 - count if reverse else count
        state, outputs = step(state, [tf.gather(x, time) for x in inputs])
        return count + 1, state, [a.write(time, y) for a, y in zip(arrays, outputs, strict=True)]

    _, state, arrays = tf.while_loop(
        lambda count, *_: count < length,
        body,
        (0, state, arrays),
        parallel_iterations=1,
        maximum_iterations=length,
    )
    return state, [array.stack() for array in arrays]
