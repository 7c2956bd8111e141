"""What every reader shares: its architecture, and how it sees a word."""

from dataclasses import asdict
from typing import Any, Self

import keras
from keras import ops

from ansptr.models.architecture import Architecture
from ansptr.models.ops import Tensor, swap


class SpanModel(keras.Model):
    """`model(inputs, seed=None)` gives `start_logits`, `end_logits` and `attention`.

    Logits are (batch, passage), and attention is (batch, passage, question).
    A seed of two int32s turns on dropout and the hand-written gradients.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(name="reader")
        self.architecture = architecture
        if architecture.learned_words:
            rows = architecture.learned_words + 1
            self.embedding = keras.layers.Embedding(rows, architecture.learned_dimension, name="embedding")

    def build(self, inputs_shape: object) -> None:
        """The layers build themselves when first called."""

    def word_vectors(self, inputs: dict[str, Tensor], side: str) -> Tensor:
        """(time, batch, width): the frozen vector, then the learned one."""
        parts = [swap(inputs[f"{side}_vectors"])] if self.architecture.vector_dimension else []
        if self.architecture.learned_words:
            ranks = swap(inputs[f"{side}_ranks"])
            parts.append(self.embedding(ops.where(ranks > self.architecture.learned_words, 0, ranks)))
        return ops.concatenate(parts, -1)

    def get_config(self) -> dict[str, Any]:
        return asdict(self.architecture)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(Architecture(**config))
