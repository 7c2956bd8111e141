"""Write a graph as a SavedModel and perhaps in ONNX, and read its weights back for fine-tuning."""

from pathlib import Path
from typing import Any

import tensorflow as tf

from ansptr.runtimes.onnx import ONNX_GRAPH
from ansptr.runtimes.saved_model import SAVED_MODEL, load_saved_model
from ansptr.training.graph import Graph
from ansptr.vocabulary.features import Layout


def tensor_specs(layout: Layout) -> dict[str, tf.TensorSpec]:
    return {name: tf.TensorSpec(shape, dtype, name) for name, (shape, dtype) in layout.items()}


def input_specs(graph: Graph) -> dict[str, tf.TensorSpec]:
    return tensor_specs(graph.model.layout())


def serving_function(graph: Graph) -> Any:
    """The forward pass, for any batch size and length."""

    def read(inputs: dict[str, tf.Tensor]) -> Any:
        return graph(inputs)

    function = tf.function(read, input_signature=[input_specs(graph)], autograph=False)
    function.get_concrete_function()  # traced here, not in two threads at once
    return function


def export(graph: Graph, read: Any, folder: Path) -> None:
    """`read` is the graph's `serving_function`."""
    module = tf.Module()
    module.weights = {weight.path: weight.value for weight in graph.weights}
    module.read = read
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(module, str(folder), signatures=read, options=options)
    if graph.model.onnx:
        from ansptr.training.to_onnx import to_onnx

        (folder / ONNX_GRAPH).write_bytes(to_onnx(graph, input_specs(graph)).SerializeToString())


def load_weights(graph: Graph, folder: Path) -> None:
    if (folder / SAVED_MODEL).is_file():
        stored = load_saved_model(folder).weights
    else:
        from ansptr.training.quantize import recovered_weights

        stored = {
            f"{graph.name}/{name}": value
            for name, value in recovered_weights(folder / graph.model.graph_in(folder)).items()
        }
    for weight in graph.weights:
        if weight.path in stored:  # a layer that --init adds keeps its fresh weights
            weight.assign(stored[weight.path])
