"""Write a model as a SavedModel, and read its weights back for fine-tuning."""

from pathlib import Path
from typing import Any

import keras
import tensorflow as tf


def input_specs(model: keras.Model) -> dict[str, tf.TensorSpec]:
    return {name: tf.TensorSpec(shape, dtype, name) for name, (shape, dtype) in model.layout.items()}


def serving_function(model: keras.Model) -> Any:
    """The forward pass, for any batch size and length."""

    def read(inputs: dict[str, tf.Tensor]) -> Any:
        return model(inputs)

    return tf.function(read, input_signature=[input_specs(model)], autograph=False)


def export(model: keras.Model, read: Any, folder: Path) -> None:
    """`read` is the model's `serving_function`."""
    module = tf.Module()
    module.weights = {weight.path: weight.value for weight in model.weights}
    module.read = read
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(module, str(folder), signatures=read, options=options)


def load_weights(model: keras.Model, folder: Path) -> None:
    stored = tf.saved_model.load(str(folder)).weights
    for weight in model.weights:
        if weight.path in stored:  # a layer that --init adds keeps its fresh weights
            weight.assign(stored[weight.path])
