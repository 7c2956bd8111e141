"""A model that points at an answer."""

from typing import ClassVar

from keras import ops

from ansptr.layers.ops import MASKED, Tensor, swap
from ansptr.models.architecture import Architecture
from ansptr.models.base import BaseModel
from ansptr.vocabulary.features import input_layout


class SpanModel(BaseModel):
    """Gives (batch, passage) `start_logits` and `end_logits`, and (batch, passage, question) `attention`."""

    answer_shape: ClassVar[tuple[int | None, ...]] = (None, 2)

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.layout = input_layout(architecture.vector_dimension)

    def word_vectors(self, inputs: dict[str, Tensor], side: str) -> Tensor:
        """(time, batch, width)"""
        return self.words(swap(inputs[f"{side}_vectors"]), swap(inputs[f"{side}_ranks"]))

    def losses_of(self, outputs: dict[str, Tensor], answer: Tensor) -> Tensor:
        return span_loss(outputs, answer, self.architecture.has_null)


def span_loss(outputs: dict[str, Tensor], answer: Tensor, has_null: bool) -> Tensor:
    """(batch,): -log p(start) - log p(end). NO_ANSWER, which is -1, points at the null outcome."""
    logits = ops.stack([outputs["start_logits"], outputs["end_logits"]], 1)  # (batch, 2, passage)
    null = 0.0 if has_null else MASKED
    logits = ops.pad(ops.cast(logits, "float32"), [(0, 0), (0, 0), (1, 0)], constant_values=null)
    target = ops.one_hot(answer + 1, ops.shape(logits)[-1], dtype=logits.dtype)
    return -ops.sum(target * ops.log_softmax(logits), (1, 2))
