"""A model that ranks candidates."""

from typing import ClassVar

from keras import ops

from ansptr.choice.views import NO_CHOICE, VIEWS
from ansptr.layers.ops import MASKED, Tensor, swap
from ansptr.models.architecture import Architecture
from ansptr.models.base import BaseModel


class ChoiceModel(BaseModel):
    """Gives (batch, k) `scores`. Two towers also give the codes of the `questions` and `candidates`."""

    answer_shape: ClassVar[tuple[int | None, ...]] = (None,)

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.layout = VIEWS[architecture.view].layout(architecture.vector_dimension)

    def text_vectors(self, inputs: dict[str, Tensor], name: str) -> Tensor:
        """(time, text, width). The separator, which is -1, is all ones."""
        table = self.words(inputs["word_vectors"], inputs["word_ranks"])
        return ops.take(ops.concatenate([ops.ones_like(table[:1]), table], 0), swap(inputs[name]) + 1, axis=0)

    def losses_of(self, outputs: dict[str, Tensor], answer: Tensor) -> Tensor:
        return -of_answer(ops.log_softmax(outputs["scores"]), answer)


def of_answer(scores: Tensor, answer: Tensor) -> Tensor:
    return ops.sum(scores * ops.one_hot(answer, ops.shape(scores)[1]), 1)


def by_choice(rows: Tensor, choices: Tensor) -> Tensor:
    """(row, ...) to (batch, k, ...)."""
    return ops.take(rows, ops.maximum(choices, 0), axis=0)


def only_choices(scores: Tensor, choices: Tensor) -> Tensor:
    return ops.where(choices == NO_CHOICE, MASKED, scores)


def tower_outputs(questions: Tensor, candidates: Tensor, choices: Tensor) -> dict[str, Tensor]:
    products = ops.matmul(questions, ops.transpose(candidates))
    scores = only_choices(ops.take_along_axis(products, ops.maximum(choices, 0), axis=1), choices)
    return {"scores": scores, "questions": questions, "candidates": candidates}
