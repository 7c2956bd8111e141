"""`match-lstm-paper` and `match-lstm`: an encoder, the match layer and an Answer Pointer."""

from keras import ops

from ansptr.layers.answer_pointer import AnswerPointer
from ansptr.layers.dropout import Dropout
from ansptr.layers.lstm import Lstm
from ansptr.layers.match_layer import MatchLayer
from ansptr.layers.ops import Tensor, mask_bias, step_mask, swap
from ansptr.models.architecture import Architecture
from ansptr.models.span_model import SpanModel


class MatchLstmReader(SpanModel):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.encoder = Lstm(architecture.hidden, architecture.bidirectional, name="encoder")
        self.match = MatchLayer(architecture.hidden, name="match")
        self.pointer = AnswerPointer(architecture.hidden, name="pointer")
        if architecture.second_pointer:
            self.end_first_pointer = AnswerPointer(architecture.hidden, name="end_first_pointer")

    def call(self, inputs: dict[str, Tensor], seed: Tensor | None = None) -> dict[str, Tensor]:
        drop = Dropout(self.architecture.dropout, seed)
        passage, question = (self._encode(inputs, side, drop) for side in ("passage", "question"))
        real, question_bias = step_mask(inputs["passage_mask"]), mask_bias(inputs["question_mask"])
        matched, attention = self.match(passage, question, real, question_bias, training=drop.training)
        matched = swap(matched)  # (batch, passage, 2 * hidden)
        passage_bias = mask_bias(inputs["passage_mask"])
        start, end = self.pointer(matched, passage_bias)
        if self.architecture.second_pointer:
            other_end, other_start = self.end_first_pointer(matched, passage_bias)
            start, end = start + other_start, end + other_end
        return {"start_logits": start, "end_logits": end, "attention": swap(attention)}

    def _encode(self, inputs: dict[str, Tensor], side: str, drop: Dropout) -> Tensor:
        words = drop(self.word_vectors(inputs, side))
        if self.architecture.word_features:
            words = ops.concatenate([words, swap(inputs[f"{side}_features"])], -1)
        return self.encoder(words, step_mask(inputs[f"{side}_mask"]), training=drop.training)
