"""`fast-match`: BiLSTMs between rounds of attention that have no recurrence in them."""

from typing import NamedTuple

from keras import layers, ops

from ansptr.layers.attend import Attend, normalize
from ansptr.layers.dropout import Dropout
from ansptr.layers.lstm import Lstm
from ansptr.layers.ops import Tensor, mask_bias, step_mask, swap, weighted_sum
from ansptr.layers.self_attend import SelfAttend
from ansptr.models.architecture import Architecture
from ansptr.models.span_model import SpanModel

_ROUNDS = 3


class Pointed(NamedTuple):
    start: Tensor
    end: Tensor
    attention: Tensor
    states: Tensor  # (batch, passage, width)


class FastMatch(SpanModel):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        hidden, width = architecture.hidden, 2 * architecture.hidden
        self.project_words = layers.Dense(width, name="project_words")
        self.project_features = layers.Dense(width, use_bias=False, name="project_features")
        self.attend = [Attend(name=f"attend_{i}") for i in range(_ROUNDS)]
        self.read = [Lstm(hidden, name=f"read_{i}") for i in range(_ROUNDS)]
        if architecture.self_attention:
            self.attend_to_itself = SelfAttend(name="attend_to_itself")
        self.read_question = Lstm(hidden, name="read_question")
        self.pool_question = layers.Dense(1, use_bias=False, name="pool_question")
        self.gist = layers.Dense(width, name="gist")
        self.start_query = layers.Dense(width, name="start_query")
        self.end_query = layers.Dense(width, name="end_query")

    def call(self, inputs: dict[str, Tensor], seed: Tensor | None = None) -> dict[str, Tensor]:
        read = self.point(inputs, Dropout(self.architecture.dropout, seed))
        return {"start_logits": read.start, "end_logits": read.end, "attention": read.attention}

    def point(self, inputs: dict[str, Tensor], drop: Dropout) -> Pointed:
        sides = ("passage", "question")
        passage, question = (self._embed(inputs, side, drop) for side in sides)  # (time, batch, width)
        passage_real, question_real = (step_mask(inputs[f"{side}_mask"]) for side in sides)
        passage_bias, question_bias = (
            mask_bias(inputs[f"{side}_mask"], self.compute_dtype) for side in sides
        )

        def read(lstm: Lstm, states: Tensor, real: Tensor) -> Tensor:
            # An LSTM's outputs are small beside normalised states.
            return 0.5 * states + 2 * lstm(drop(states), real, training=drop.training)

        # The first round compares words; the later ones compare them in context.
        passage, attention = self.attend[0](passage, question, question_bias)
        passage = read(self.read[0], passage, passage_real)
        question = normalize(read(self.read[0], normalize(question), question_real))
        question = normalize(read(self.read_question, question, question_real))
        pooling = ops.softmax(ops.squeeze(self.pool_question(swap(question)), -1) + question_bias)
        summary = weighted_sum(pooling, swap(question))  # (batch, width)
        gist = self.gist(summary)
        for attend, lstm in zip(self.attend[1:], self.read[1:], strict=True):
            passage, this_round = attend(passage, question, question_bias, gist)
            if self.architecture.self_attention and lstm is self.read[-1]:
                passage += self.attend_to_itself(passage, passage_bias)
            passage = read(lstm, passage, passage_real)
            attention += this_round

        passage = swap(drop(passage))  # (batch, passage, width)
        start = _point(passage, self.start_query(summary)) + passage_bias
        at_start = weighted_sum(ops.softmax(start), passage)
        end = _point(passage, self.end_query(ops.concatenate([summary, at_start], -1))) + passage_bias
        return Pointed(start, end, attention / _ROUNDS, passage)

    def _embed(self, inputs: dict[str, Tensor], side: str, drop: Dropout) -> Tensor:
        words = self.project_words(drop(self.word_vectors(inputs, side)))
        return words + self.project_features(3 * swap(inputs[f"{side}_features"]))


def _point(passage: Tensor, query: Tensor) -> Tensor:
    return ops.sum(passage * ops.expand_dims(query * query.shape[-1] ** -0.5, 1), -1)
