"""Store an ONNX graph's dense layers and tables in eight bits, and get them back."""

from pathlib import Path

import numpy as np
import onnx
from onnx import GraphProto, NodeProto, TensorProto
from onnx.helper import make_node

from ansptr.runtimes.onnx import SHARED_TABLE, TABLE_INPUT
from ansptr.store.files import Array, map_array

# Without VNNI, an x86 adds two products in 16 bits, which overflow if a kernel uses the eighth bit.
_KERNEL_STEPS = 63
_TABLE_STEPS = 127
_FEW = 2  # a head with so few outputs, or a table with so few rows, stays as it is


def quantize(graph: GraphProto, weights: dict[str, Array]) -> None:
    """Changes both. A weight NAME becomes int8, and NAME times NAME/scales is nearly what it was."""
    nodes = [new for node in graph.node for new in _quantized(node, weights)]
    graph.ClearField("node")
    graph.node.extend(nodes)


def recovered_weights(graph: Path) -> dict[str, Array]:
    """Of a network that is stored only in int8, as nearly what they were as its rounding allows."""
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in onnx.load(graph).graph.initializer}
    if TABLE_INPUT not in stored:
        stored[TABLE_INPUT] = map_array(graph.with_name(SHARED_TABLE))
    return {
        name: value * stored[f"{name}/scales"] if value.dtype == np.int8 else value
        for name, value in stored.items()
    }


def _quantized(node: NodeProto, weights: dict[str, Array]) -> list[NodeProto]:
    if node.op_type == "Gemm" and weights[node.input[1]].shape[1] > _FEW:
        states, kernel, bias = node.input
        inputs = [states, kernel, _round(weights, kernel, 0, _KERNEL_STEPS), "", bias]
        return [make_node("DynamicQuantizeMatMul", inputs, node.output, domain="com.microsoft")]
    if node.op_type == "Gather" and len(weights.get(node.input[0], ())) > _FEW:
        (table, ids), [out] = node.input, node.output
        return [
            make_node("Gather", [table, ids], [f"{out}/steps"]),
            make_node("Gather", [_round(weights, table, 1, _TABLE_STEPS), ids], [f"{out}/scales"]),
            make_node("Cast", [f"{out}/steps"], [f"{out}/floats"], to=TensorProto.FLOAT),
            make_node("Mul", [f"{out}/floats", f"{out}/scales"], [out]),
        ]
    return [node]


def _round(weights: dict[str, Array], name: str, axis: int, steps: int) -> str:
    """With a scale for each of a kernel's outputs, or of a table's rows. Returns the name of those."""
    largest = np.abs(weights[name]).max(axis)
    scales = np.maximum(largest[:, None] if axis == 1 else largest, 1e-12) / steps
    weights[name], weights[f"{name}/scales"] = np.rint(weights[name] / scales).astype(np.int8), scales
    return f"{name}/scales"
