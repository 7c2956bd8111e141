"""What the models that point at an answer share."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

from ansptr.training.model import Model, Tensor, Tensors
from ansptr.training.options import Option
from ansptr.training.recipe import Recipe
from ansptr.vocabulary.features import Layout, input_layout

# Distillation, as in Hinton et al. (arXiv 1503.02531).
_TEMPERATURE = 2.0
_TEACHER_SHARE = 0.6


@dataclass(frozen=True, kw_only=True)
class SpanRecipe(Recipe):
    precision: Annotated[
        str | None, Option(str, "default: mixed on a GPU that has bfloat16", choices=("float32", "mixed"))
    ] = None
    excerpts: Annotated[float, Option(float, "share of the run spent on short excerpts", most=1)] = 0.0
    negatives: Annotated[float, Option(float, "passages without the answer, per question", most=1)] = 0.0
    word_dropout: Annotated[float, Option(float, "share of rarer words shown without a vector", below=1)] = (
        0.0
    )
    lower_case: float = 0.0  # share of questions shown as people type them

    def identity(self) -> dict[str, object]:
        return super().identity() | {"negatives": self.negatives}

    def gentle(self) -> Self:
        return replace(super().gentle(), excerpts=0.0)


@dataclass(frozen=True, kw_only=True)
class SpanModel(Model):
    """Gives (batch, passage) `start_logits` and `end_logits`, and (batch, passage, question) `attention`."""

    recipe: ClassVar[SpanRecipe] = SpanRecipe(
        optimizer="muon", learning_rate=0.004, weight_decay=0.05, batch_size=64, excerpts=0.65, lower_case=0.1
    )
    answer_shape = (None, 2)
    has_null: ClassVar[bool] = True  # can say that the answer is not in the passage
    max_answer_tokens: ClassVar[int | None] = None  # by default it follows the data

    def layout(self) -> Layout:
        return input_layout(self.vector_dimension)

    def losses(self, outputs: Tensors, answer: Tensor) -> Tensor:
        """-log p(start) - log p(end). NO_ANSWER, which is -1, points at the null outcome."""
        from keras import ops

        from ansptr.layers.ops import MASKED

        def with_null(logits: Tensor) -> Tensor:
            null = 0.0 if self.has_null else MASKED
            return ops.pad(ops.cast(logits, "float32"), [(0, 0), (0, 0), (1, 0)], constant_values=null)

        sides = ops.stack([outputs["start_logits"], outputs["end_logits"]], 1)  # (batch, 2, passage)
        logits = with_null(sides)
        target = ops.one_hot(answer + 1, ops.shape(logits)[-1], dtype=logits.dtype)
        loss = -ops.sum(target * ops.log_softmax(logits), (1, 2))
        if "teacher" not in outputs:
            return loss
        taught, own = (
            ops.log_softmax(each / _TEMPERATURE) for each in (with_null(outputs["teacher"]), logits)
        )
        divergence = ops.sum(ops.exp(taught) * (taught - own), (1, 2))
        return (1 - _TEACHER_SHARE) * loss + _TEACHER_SHARE * _TEMPERATURE**2 * divergence
