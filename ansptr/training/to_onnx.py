"""Convert a Keras graph's forward pass to ONNX, so that a network is written once."""

import json
from typing import Any

import keras
import numpy as np
import onnx
import tensorflow as tf
from tf2onnx.tfonnx import process_tf_graph

from ansptr.layers.onnx_operators import STAND_IN, converting
from ansptr.training.graph import Graph
from ansptr.training.quantize import quantize

_OPSET = 18
_CONTRIB = onnx.helper.make_opsetid("com.microsoft", 1)  # ONNX Runtime's own operators


def to_onnx(graph: Graph, specs: dict[str, tf.TensorSpec]) -> onnx.ModelProto:
    """It has the SavedModel's inputs and outputs. Each weight is an initializer, named by its path."""
    weights = {weight.path.partition("/")[2]: weight for weight in graph.weights}
    model = _convert(graph, specs, weights)
    inputs = [each for each in model.graph.input if each.name in specs]
    model.graph.ClearField("input")
    model.graph.input.extend(inputs)
    values = {name: np.asarray(weight) for name, weight in weights.items()}
    if graph.model.onnx == "int8":
        quantize(model.graph, values)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(v, name) for name, v in values.items())
    return model


def _convert(graph: Graph, specs: dict[str, tf.TensorSpec], weights: dict[str, Any]) -> onnx.ModelProto:
    """The weights are traced as inputs: as constants, they would be copied at every pass of the converter."""

    def read(inputs: dict[str, tf.Tensor], values: dict[str, tf.Tensor]) -> Any:
        with keras.StatelessScope([(weights[name], value) for name, value in values.items()]):
            return graph(inputs)

    weight_specs = {name: tf.TensorSpec(weight.shape, weight.dtype) for name, weight in weights.items()}
    token = converting.set(True)
    try:
        traced = tf.function(read, autograph=False).get_concrete_function(specs, weight_specs)
    finally:
        converting.reset(token)
    # A function takes and gives its tensors in the order of their keys.
    inputs = dict(zip((t.name for t in traced.inputs), [*sorted(specs), *sorted(weights)], strict=True))
    outputs = dict(zip((t.name for t in traced.outputs), sorted(traced.structured_outputs), strict=True))
    converted = process_tf_graph(
        traced.graph,
        opset=_OPSET,
        extra_opset=[_CONTRIB],
        custom_op_handlers={STAND_IN: (_real_operator, [])},
        input_names=list(inputs),
        output_names=list(outputs),
        tensors_to_rename=inputs | outputs,
    )
    model: onnx.ModelProto = converted.make_model(graph.model.name)
    return model


def _real_operator(converted: Any, node: Any, name: str, arguments: object) -> None:
    operator, absent, attributes = json.loads(node.get_attr_str("token"))
    inputs = list(node.input)
    for place in absent:
        inputs.insert(place, "")
    node.domain, _, node.type = operator.rpartition(".")
    converted.replace_inputs(node, inputs)
    node.attr.clear()
    for key, value in attributes.items():
        node.set_attr(key, value)
