"""The boundary Answer Pointer (Wang and Jiang, arXiv 1608.07905).

    F_k    = tanh(V Hr + (Wa ha_{k-1} + ba))
    beta_k = softmax(v F_k + c)
    ha_k   = LSTM(Hr beta_k, ha_{k-1})

`ha_0` is zero and `ha_2` is never read, so the LSTM takes one step and needs no recurrent kernel.
"""

from typing import Any

import keras
from keras import ops

from ansptr.layers.lstm_cell import cell
from ansptr.layers.ops import Tensor, weighted_sum


class AnswerPointer(keras.Layer):
    def __init__(self, hidden: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden = hidden

    def build(self, matched_shape: tuple[int, ...]) -> None:
        width, hidden = matched_shape[-1], self.hidden
        self.big_v = self.add_weight((width, hidden), name="big_v")
        self.w_a = self.add_weight((hidden, hidden), name="w_a")
        self.b_a = self.add_weight((hidden,), "zeros", name="b_a")
        self.v = self.add_weight((hidden,), "glorot_uniform", name="v")
        self.c = self.add_weight((), "zeros", name="c")
        self.kernel = self.add_weight((width, 4 * hidden), name="kernel")
        self.bias = self.add_weight((4 * hidden,), "zeros", name="bias")

    def call(self, matched: Tensor, passage_bias: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, passage, width) to the logits of the first boundary and of the second."""
        keys = ops.matmul(matched, self.big_v) + self.b_a  # (batch, passage, hidden)
        first = ops.sum(ops.tanh(keys) * self.v, -1) + self.c + passage_bias
        gates = ops.matmul(weighted_sum(ops.softmax(first), matched), self.kernel) + self.bias
        state, _ = cell(gates, 0.0)
        query = ops.expand_dims(ops.matmul(state, self.w_a), 1)
        return first, ops.sum(ops.tanh(keys + query) * self.v, -1) + self.c + passage_bias

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "hidden": self.hidden}
