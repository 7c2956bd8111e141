"""What the models that rank candidates share."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

from ansptr.choice.views import VIEWS
from ansptr.training.model import Model, Tensor, Tensors
from ansptr.training.options import Option
from ansptr.training.recipe import Recipe
from ansptr.vocabulary.features import Layout


@dataclass(frozen=True, kw_only=True)
class ChoiceRecipe(Recipe):
    candidates: Annotated[int, Option(int, "shown with each choice question", least=2)] = 4
    from_anywhere: bool = False  # the batch's other right answers are shown as wrong ones too
    least_steps: int = 0  # a small data set gets more than `epochs`, to take this many

    def gentle(self) -> Self:
        return replace(super().gentle(), least_steps=0)


@dataclass(frozen=True, kw_only=True)
class ChoiceModel(Model):
    """Gives (batch, k) `scores`. Two towers also give the codes of the `questions` and `candidates`."""

    recipe: ClassVar[ChoiceRecipe]
    answer_shape = (None,)
    view: ClassVar[str]  # how it sees its questions: one of `VIEWS`
    is_boosted: ClassVar[bool] = False  # trees weigh its `pooled` output and BM25
    two_towers: ClassVar[bool] = False  # a candidate's code does not depend on the question

    def layout(self) -> Layout:
        return VIEWS[self.view].layout(self.vector_dimension)

    def without_stories(self) -> Self:
        """For questions that have none."""
        return self

    def losses(self, outputs: Tensors, answer: Tensor) -> Tensor:
        from keras import ops

        from ansptr.layers.choices import of_answer

        return -of_answer(ops.log_softmax(outputs["scores"]), answer)
