"""What a model's module defines: its settings, its training defaults and its Keras graph.

Only `define` and `losses` import Keras, so settings can be listed and checked at once.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ansptr.runtimes.onnx import ONNX_GRAPH
from ansptr.training.options import DropoutRate, Hidden, Option, options_of
from ansptr.training.recipe import Recipe
from ansptr.vocabulary.features import Layout
from ansptr.vocabulary.words import WordVocabulary

if TYPE_CHECKING:
    from ansptr.layers.dropout import Dropout
    from ansptr.training.graph import Graph

Tensor = Any
Tensors = dict[str, Tensor]
Forward = Callable[[Tensors, "Dropout"], Tensors]  # named inputs to named outputs

_LEARNED_DIMENSION = 64  # when there are no frozen vectors


@dataclass(frozen=True, kw_only=True)
class Model:
    name: ClassVar[str]
    recipe: ClassVar[Recipe]
    answer_shape: ClassVar[tuple[int | None, ...]]
    ignores: ClassVar[tuple[str, ...]] = ()  # settings of its recipe that mean nothing to it
    continues: ClassVar[str | None] = None  # another model whose weights it can start from
    is_pretrained: ClassVar[bool] = False  # it is imported, and cannot start from nothing
    reads_text: ClassVar[bool] = False  # it takes texts from the tensors, and so needs none of their vectors
    onnx: ClassVar[str | None] = None  # the type of the weights in its ONNX graph, if it gets one

    hidden: Hidden = 64
    dropout: DropoutRate = 0.0
    learned_words: int = 0  # the commonest words get a learned vector beside the frozen one
    learned_dimension: int = 32
    vector_dimension: int = 0  # of the frozen vectors

    @classmethod
    def options(cls) -> dict[str, Option]:
        of_recipe = options_of(type(cls.recipe))
        return {name: of_recipe[name] for name in of_recipe if name not in cls.ignores} | options_of(cls)

    def layout(self) -> Layout:
        raise NotImplementedError

    def define(self, graph: Graph) -> Forward:
        """Add its layers to `graph`, and return the forward pass."""
        raise NotImplementedError

    def losses(self, outputs: Tensors, answer: Tensor) -> Tensor:
        """(batch,). Among `outputs` are the batch's other targets, if it has any."""
        raise NotImplementedError

    def for_vocabulary(self, vocabulary: WordVocabulary) -> Self:
        if dimension := vocabulary.vectors.dimension:
            return replace(self, vector_dimension=dimension)
        words = max(1, len(vocabulary.ranked_words))
        return replace(self, learned_words=words, learned_dimension=_LEARNED_DIMENSION)

    def graph_in(self, folder: Path) -> str:
        """Of a model that has no SavedModel, the ONNX graph to start from."""
        return ONNX_GRAPH

    def may_change(self, setting: str, value: object) -> bool:
        """Whether trained weights still fit."""
        return setting == "dropout" or getattr(self, setting) == value

    def recipe_from_scratch(self, questions: int) -> Recipe:
        return self.recipe

    def recipe_for_fine_tuning(self) -> Recipe:
        """Small steps, so that a few hundred examples do not wash out what the model knows."""
        return self.recipe.gentle()
