"""One LSTM step and its derivative. Gates are ordered input, forget, candidate, output."""

from typing import Any

import numpy as np
from keras import ops

from ansptr.layers.ops import Tensor


def cell(gates: Tensor, memory: Tensor, real: Tensor | float = 1.0) -> tuple[Tensor, Tensor]:
    """The next output and memory. Both are zero on padding, so either direction starts clean."""
    enter, forget, candidate, leave = _activate(gates)
    memory = (forget * memory + enter * candidate) * real
    return leave * ops.tanh(memory), memory


def cell_gradient(
    gates: Tensor, before: Tensor, after: Tensor, real: Tensor, d_output: Tensor, d_memory: Tensor
) -> tuple[Tensor, Tensor]:
    """The gradients of `gates` and of the memory `before`, from those of what `cell` returned."""
    enter, forget, candidate, leave = _activate(gates)
    squashed = ops.tanh(after)
    d_memory = (d_memory + d_output * leave * (1 - squashed * squashed)) * real
    d_gates = [
        d_memory * candidate * enter * (1 - enter),
        d_memory * before * forget * (1 - forget),
        d_memory * enter * (1 - candidate * candidate),
        d_output * squashed * leave * (1 - leave),
    ]
    return ops.concatenate(d_gates, -1), d_memory * forget


def previous(states: Tensor, reverse: bool) -> Tensor:
    """For each step, the state that it started from."""
    zeros = ops.zeros_like(states[:1])
    return ops.concatenate([states[1:], zeros] if reverse else [zeros, states[:-1]], 0)


def kernel_gradient(inputs: Tensor, d_outputs: Tensor) -> Tensor:
    """A recurrent kernel's gradient over all steps, as one product after the loop."""
    flat_inputs = ops.reshape(inputs, (-1, inputs.shape[-1]))
    return ops.matmul(ops.transpose(flat_inputs), ops.reshape(d_outputs, (-1, d_outputs.shape[-1])))


def remembering_bias(shape: tuple[int], dtype: Any = None) -> Tensor:
    """A bias initialiser that starts the forget gate open."""
    return ops.convert_to_tensor(np.repeat([0.0, 1.0, 0.0, 0.0], shape[0] // 4), dtype)


def _activate(gates: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    enter, forget, candidate, leave = ops.split(gates, 4, axis=-1)
    return ops.sigmoid(enter), ops.sigmoid(forget), ops.tanh(candidate), ops.sigmoid(leave)
