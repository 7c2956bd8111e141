"""The match-LSTM layer (Wang and Jiang, arXiv 1608.07905), run in both directions.

    G_i  = tanh(Wq Hq + (Wp hp_i + Wr hr_{i-1} + bp))
    a_i  = softmax(w G_i + b)
    hr_i = LSTM([hp_i ; Hq a_i], hr_{i-1})

The LSTM's product with `Hq a_i` is taken as `(W Hq) a_i`, so the question is projected once.
The scalar `b` cancels in the softmax and is left out.
"""

from typing import Any

import keras
from keras import ops

from ansptr.layers.lstm_cell import cell, cell_gradient, kernel_gradient, previous, remembering_bias
from ansptr.layers.ops import Tensor, scan, swap, weighted_sum


class MatchLayer(keras.Layer):
    def __init__(self, hidden: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden = hidden

    def build(self, passage_shape: tuple[int, ...]) -> None:
        width, hidden = passage_shape[-1], self.hidden
        self.w_q = self.add_weight((width, hidden), name="w_q")
        self.w_p = self.add_weight((width, hidden), name="w_p")
        self.w_r = self.add_weight((hidden, hidden), name="w_r")
        self.b_p = self.add_weight((hidden,), "zeros", name="b_p")
        self.w = self.add_weight((hidden,), "glorot_uniform", name="w")
        self.directions = [
            [
                self.add_weight((width, 4 * hidden), name=f"{way}_passage_kernel"),
                self.add_weight((width, 4 * hidden), name=f"{way}_question_kernel"),
                self.add_weight((hidden, 4 * hidden), "orthogonal", name=f"{way}_recurrent"),
                self.add_weight((4 * hidden,), remembering_bias, name=f"{way}_bias"),
            ]
            for way in ("forward", "backward")
        ]

    def call(
        self, passage: Tensor, question: Tensor, real: Tensor, question_bias: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        """Both texts are (time, batch, width).

        Returns Hr, (passage, batch, 2 * hidden), and the directions' mean attention, which is for
        looking at: training takes no gradient through it.
        """
        question = swap(question)
        keys = ops.matmul(question, self.w_q)  # (batch, question, hidden)
        queries = ops.matmul(passage, self.w_p) + self.b_p  # (passage, batch, hidden)
        results = []
        for way, (passage_kernel, question_kernel, recurrent, bias) in enumerate(self.directions):
            tensors = (
                ops.matmul(passage, passage_kernel) + bias,
                queries,
                keys,
                ops.matmul(question, question_kernel),
                ops.copy(self.w),
                ops.concatenate([recurrent, self.w_r], 1),
            )
            results.append(_run(tensors, real, question_bias, way == 1, training))
        outputs, attentions = zip(*results, strict=True)
        return ops.concatenate(list(outputs), -1), sum(attentions) / 2

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "hidden": self.hidden}


def _run(
    tensors: tuple[Tensor, ...], real: Tensor, question_bias: Tensor, reverse: bool, training: bool
) -> Any:
    def forward(
        projected: Tensor, queries: Tensor, keys: Tensor, values: Tensor, w: Tensor, recurrent: Tensor
    ) -> tuple[Tensor, Any]:
        hidden = recurrent.shape[0]
        zeros = ops.zeros((ops.shape(projected)[1], hidden), projected.dtype)

        key_factors = _exp_twice(keys)

        def compare(query: Tensor) -> Tensor:
            """G, (batch, question, hidden). tanh(k + q) in factors needs no exponential per pair."""
            return 1 - 2 / (1 + key_factors * ops.expand_dims(_exp_twice(query), 1))

        def step(state: list[Tensor], inputs: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
            from_state = ops.matmul(state[0], recurrent)
            query = inputs[1] + from_state[:, 4 * hidden :]
            attention = ops.softmax(ops.sum(compare(query) * w, -1) + question_bias)
            gates = inputs[0] + from_state[:, : 4 * hidden] + weighted_sum(attention, values)
            output, memory = cell(gates, state[1], inputs[2])
            return [output, memory], [output, attention] + ([memory, gates, query] if training else [])

        _, (outputs, attentions, *tape) = scan(step, [zeros, zeros], [projected, queries, real], reverse)

        def backward(*upstream: Tensor) -> tuple[Tensor, ...]:
            d_outputs = keras.tree.flatten(upstream)[0]
            memories, gates, queries = tape
            transposed = ops.transpose(recurrent)

            def step_back(d_state: list[Tensor], inputs: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
                d_later, d_memory, d_keys, d_w = d_state
                d_output, gates, before, after, real, query, attention = inputs
                d_gates, d_memory = cell_gradient(gates, before, after, real, d_later + d_output, d_memory)
                d_attention = ops.squeeze(ops.matmul(values, ops.expand_dims(d_gates, -1)), -1)
                centred = d_attention - ops.sum(attention * d_attention, -1, keepdims=True)
                d_scores = ops.expand_dims(attention * centred, -1)
                compared = compare(query)  # cheaper to redo than to store
                d_sum = d_scores * (1 - compared * compared)  # lacks a factor w, as does d_keys
                d_step = ops.concatenate([d_gates, ops.sum(d_sum, 1) * w], -1)
                d_earlier = ops.matmul(d_step, transposed)
                return [d_earlier, d_memory, d_keys + d_sum, d_w + d_scores * compared], [d_step]

            start = [zeros, zeros, ops.zeros_like(keys), ops.zeros_like(keys)]
            inputs = [d_outputs, gates, previous(memories, reverse), memories, real, queries, attentions]
            (_, _, d_keys, d_w), (d_steps,) = scan(step_back, start, inputs, not reverse)
            d_gates, d_queries = d_steps[:, :, : 4 * hidden], d_steps[:, :, 4 * hidden :]
            d_values = ops.matmul(ops.transpose(attentions, (1, 2, 0)), swap(d_gates))
            d_recurrent = kernel_gradient(previous(outputs, reverse), d_steps)
            return d_gates, d_queries, d_keys * w, d_values, ops.sum(d_w, (0, 1)), d_recurrent

        return (outputs, attentions), backward

    return ops.custom_gradient(forward)(*tensors) if training else forward(*tensors)[0]


def _exp_twice(x: Tensor) -> Tensor:
    # The product of two stays within float32. tanh has long since saturated at the bound.
    return ops.exp(2 * ops.clip(x, -20.0, 20.0))
