"""An LSTM whose loop holds one matrix product, forwards and backwards."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf
from keras import ops

from ansptr.layers.lstm_cell import cell, cell_gradient, kernel_gradient, previous, remembering_bias
from ansptr.layers.onnx_operators import converting, onnx_operator
from ansptr.layers.ops import Tensor, scan


class Lstm(keras.Layer):
    def __init__(self, hidden: int, bidirectional: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden = hidden
        self.bidirectional = bidirectional

    def build(self, inputs_shape: tuple[int, ...]) -> None:
        gates = 4 * self.hidden
        self.directions = [
            [
                self.add_weight((inputs_shape[-1], gates), name=f"{way}_kernel"),
                self.add_weight((self.hidden, gates), "orthogonal", name=f"{way}_recurrent"),
                self.add_weight((gates,), remembering_bias, name=f"{way}_bias"),
            ]
            for way in ("forward", "backward")[: 1 + self.bidirectional]
        ]

    def call(self, inputs: Tensor, real: Tensor, training: bool = False) -> Tensor:
        """(time, batch, width) and a `step_mask` to (time, batch, directions * hidden)."""
        if converting.get():
            return _in_onnx(inputs, real, self.directions)
        if not training and self.compute_dtype == "float32":
            ways = enumerate(self.directions)
            return real * ops.concatenate([_fused(inputs, real, way == 1, *each) for way, each in ways], -1)
        outputs = [
            _run(ops.matmul(inputs, kernel) + bias, ops.copy(recurrent), real, way == 1, training)
            for way, (kernel, recurrent, bias) in enumerate(self.directions)
        ]
        return ops.concatenate(outputs, -1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "hidden": self.hidden, "bidirectional": self.bidirectional}


def _in_onnx(inputs: Tensor, real: Tensor, directions: list[list[Tensor]]) -> Tensor:
    def reordered(weights: Sequence[Tensor]) -> Tensor:
        enter, forget, candidate, leave = ops.split(
            ops.stack([weight.value for weight in weights]), 4, axis=-1
        )
        return ops.concatenate([enter, leave, forget, candidate], -1)

    kernel, recurrent, bias = map(reordered, zip(*directions, strict=True))
    ways, hidden, _ = recurrent.shape
    kernel, recurrent = (ops.transpose(each, (0, 2, 1)) for each in (kernel, recurrent))
    lengths = ops.cast(ops.sum(real, (0, 2)), "int32")
    outputs = onnx_operator(
        "LSTM",
        [inputs, kernel, recurrent, ops.concatenate([bias, 0 * bias], 1), lengths],
        (None, ways, None, hidden),  # (time, direction, batch, hidden), with zeros on padding
        hidden_size=hidden,
        direction="bidirectional" if ways == 2 else "forward",
    )
    return ops.reshape(ops.transpose(outputs, (0, 2, 1, 3)), (ops.shape(inputs)[0], -1, ways * hidden))


def _fused(
    inputs: Tensor, real: Tensor, reverse: bool, kernel: Tensor, recurrent: Tensor, bias: Tensor
) -> Tensor:
    """TensorFlow's own LSTM kernel, which answers faster than a loop of small operations."""
    time, batch, _ = ops.shape(inputs)
    lengths = tf.cast(tf.reduce_sum(real, (0, 2)), tf.int32)
    # Each row backwards, with its padding still last. Whole vectors move, unlike in `tf.reverse_sequence`.
    mirrored = (lengths - 1 - tf.range(time)[:, None]) % time * batch + tf.range(batch)

    def in_order(states: Tensor) -> Tensor:
        return tf.gather(tf.reshape(states, (-1, states.shape[-1])), mirrored) if reverse else states

    start, no_peephole = tf.zeros((batch, recurrent.shape[0])), tf.zeros(recurrent.shape[0])
    read = tf.raw_ops.BlockLSTMV2(
        seq_len_max=tf.cast(time, tf.int64),
        x=in_order(inputs),
        w=ops.concatenate([kernel, recurrent]),
        b=ops.copy(bias),
        **dict.fromkeys(("cs_prev", "h_prev"), start),
        **dict.fromkeys(("wci", "wcf", "wco"), no_peephole),
    )
    # Its registered gradient does not match finite differences.
    return in_order(tf.raw_ops.PreventGradient(input=read.h, message="give the model a seed to train it"))


def _run(projected: Tensor, recurrent: Tensor, real: Tensor, reverse: bool, training: bool) -> Tensor:
    def forward(projected: Tensor, recurrent: Tensor) -> tuple[Tensor, Any]:
        zeros = ops.zeros((ops.shape(projected)[1], recurrent.shape[0]), projected.dtype)

        def step(state: list[Tensor], inputs: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
            gates = inputs[0] + ops.matmul(state[0], recurrent)
            output, memory = cell(gates, state[1], inputs[1])
            return [output, memory], [output, memory, gates] if training else [output]

        _, (outputs, *tape) = scan(step, [zeros, zeros], [projected, real], reverse)

        def backward(d_outputs: Tensor) -> tuple[Tensor, Tensor]:
            memories, gates = tape
            transposed = ops.transpose(recurrent)

            def step_back(d_state: list[Tensor], inputs: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
                d_output, gates, before, after, real = inputs
                d_gates, d_memory = cell_gradient(
                    gates, before, after, real, d_state[0] + d_output, d_state[1]
                )
                return [ops.matmul(d_gates, transposed), d_memory], [d_gates]

            inputs = [d_outputs, gates, previous(memories, reverse), memories, real]
            _, (d_gates,) = scan(step_back, [zeros, zeros], inputs, not reverse)
            return d_gates, kernel_gradient(previous(outputs, reverse), d_gates)

        return outputs, backward

    return (
        ops.custom_gradient(forward)(projected, recurrent) if training else forward(projected, recurrent)[0]
    )
