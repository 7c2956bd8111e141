"""The Keras model that holds the layers which a `Model` defines."""

import keras
import numpy as np
from keras import ops

from ansptr.layers.dropout import Dropout
from ansptr.layers.ops import swap
from ansptr.training.model import Model, Tensor, Tensors


class Graph(keras.Model):
    """`graph(inputs, seed=None)`. A seed of two int32s turns on dropout and the hand-written gradients."""

    def __init__(self, model: Model) -> None:
        super().__init__(name="reader")
        self.model = model
        if model.learned_words:
            self.add(
                keras.layers.Embedding(model.learned_words + 1, model.learned_dimension, name="embedding")
            )
        self._forward = model.define(self)

    def add[Layer: keras.Layer](self, layer: Layer) -> Layer:
        """The layer becomes the attribute of its name. Checkpoints hold weights in this order."""
        setattr(self, layer.name, layer)
        return layer

    def build(self, inputs_shape: object) -> None:
        """The layers build themselves when first called."""

    def call(self, inputs: Tensors, seed: Tensor | None = None) -> Tensors:
        return self._forward(inputs, Dropout(self.model.dropout, seed))

    def words(self, vectors: Tensor, ranks: Tensor) -> Tensor:
        """The frozen vector, then the learned one."""
        parts = [vectors] if self.model.vector_dimension else []
        if self.model.learned_words:
            parts.append(self.embedding(ops.where(ranks > self.model.learned_words, 0, ranks)))
        return ops.concatenate(parts, -1)

    def side_words(self, inputs: Tensors, side: str) -> Tensor:
        """(time, batch, width), for the `passage` or the `question`."""
        return self.words(swap(inputs[f"{side}_vectors"]), swap(inputs[f"{side}_ranks"]))

    def text_words(self, inputs: Tensors, texts: str) -> Tensor:
        """(time, text, width), for rows of places in the batch's words. -1 is a separator of all ones."""
        table = self.words(inputs["word_vectors"], inputs["word_ranks"])
        return ops.take(
            ops.concatenate([ops.ones_like(table[:1]), table], 0), swap(inputs[texts]) + 1, axis=0
        )


def build_graph(model: Model, precision: str = "float32") -> Graph:
    """With fresh weights. `precision` is a Keras dtype policy."""
    hosts_policy = keras.config.dtype_policy()
    keras.config.set_dtype_policy(precision)
    try:
        graph = Graph(model)
    finally:
        keras.config.set_dtype_policy(hosts_policy)
    layout = model.layout().items()
    graph({name: np.ones([2 if n is None else n for n in shape], dtype) for name, (shape, dtype) in layout})
    return graph
