"""`match-lstm` and `match-lstm-paper`: an encoder, the match layer and an Answer Pointer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar

from ansptr.span.models.base import SpanModel, SpanRecipe
from ansptr.training.model import Forward, Tensor, Tensors
from ansptr.training.options import DropoutRate, Hidden, Option

if TYPE_CHECKING:
    from ansptr.training.graph import Graph


@dataclass(frozen=True, kw_only=True)
class MatchLstm(SpanModel):
    name = "match-lstm"
    word_features: ClassVar[bool] = True

    dropout: DropoutRate = 0.1
    bidirectional: Annotated[bool, Option(bool, "match-lstm's encoder")] = True
    second_pointer: Annotated[bool, Option(bool, "match-lstm's pointer that finds the end first")] = True

    def define(self, graph: Graph) -> Forward:
        from keras import ops

        from ansptr.layers import AnswerPointer, Dropout, Lstm, MatchLayer
        from ansptr.layers.ops import mask_bias, step_mask, swap

        encoder = graph.add(Lstm(self.hidden, self.bidirectional, name="encoder"))
        match = graph.add(MatchLayer(self.hidden, name="match"))
        pointer = graph.add(AnswerPointer(self.hidden, name="pointer"))
        if self.second_pointer:
            end_first_pointer = graph.add(AnswerPointer(self.hidden, name="end_first_pointer"))

        def encode(inputs: Tensors, side: str, drop: Dropout) -> Tensor:
            words = drop(graph.side_words(inputs, side))  # (time, batch, width)
            if self.word_features:
                words = ops.concatenate([words, swap(inputs[f"{side}_features"])], -1)
            return encoder(words, step_mask(inputs[f"{side}_mask"]), training=drop.training)

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            passage, question = (encode(inputs, side, drop) for side in ("passage", "question"))
            real, question_bias = step_mask(inputs["passage_mask"]), mask_bias(inputs["question_mask"])
            matched, attention = match(passage, question, real, question_bias, training=drop.training)
            matched = swap(matched)  # (batch, passage, 2 * hidden)
            passage_bias = mask_bias(inputs["passage_mask"])
            start, end = pointer(matched, passage_bias)
            if self.second_pointer:
                other_end, other_start = end_first_pointer(matched, passage_bias)
                start, end = start + other_start, end + other_end
            return {"start_logits": start, "end_logits": end, "attention": swap(attention)}

        return forward


@dataclass(frozen=True, kw_only=True)
class MatchLstmPaper(MatchLstm):
    """The boundary model of Wang and Jiang (arXiv 1608.07905), with their settings."""

    name = "match-lstm-paper"
    recipe = SpanRecipe(optimizer="adamax", learning_rate=0.002, batch_size=30)
    word_features = False
    has_null = False
    max_answer_tokens = 15

    hidden: Hidden = 150
    dropout: DropoutRate = 0.4
    bidirectional: bool = False
    second_pointer: bool = False
