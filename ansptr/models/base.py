"""What every model shares: its architecture, and how it sees a word."""

from dataclasses import asdict
from typing import Any, ClassVar, Self

import keras
from keras import ops

from ansptr.layers.ops import Tensor
from ansptr.models.architecture import Architecture
from ansptr.vocabulary.features import Layout


class BaseModel(keras.Model):
    """`model(inputs, seed=None)`. A seed of two int32s turns on dropout and the hand-written gradients."""

    layout: Layout
    answer_shape: ClassVar[tuple[int | None, ...]]

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(name="reader")
        self.architecture = architecture
        if architecture.learned_words:
            rows = architecture.learned_words + 1
            self.embedding = keras.layers.Embedding(rows, architecture.learned_dimension, name="embedding")

    def build(self, inputs_shape: object) -> None:
        """The layers build themselves when first called."""

    def losses_of(self, outputs: dict[str, Tensor], answer: Tensor) -> Tensor:
        """(batch,)"""
        raise NotImplementedError

    def words(self, vectors: Tensor, ranks: Tensor) -> Tensor:
        """The frozen vector, then the learned one."""
        parts = [vectors] if self.architecture.vector_dimension else []
        if self.architecture.learned_words:
            parts.append(self.embedding(ops.where(ranks > self.architecture.learned_words, 0, ranks)))
        return ops.concatenate(parts, -1)

    def get_config(self) -> dict[str, Any]:
        return asdict(self.architecture)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(Architecture(**config))
