"""How a layer says that one ONNX operator does what takes TensorFlow several, and faster."""

import json
from collections.abc import Sequence
from contextvars import ContextVar

import tensorflow as tf

from ansptr.layers.ops import Tensor

STAND_IN = "PyFuncStateless"  # an op that takes any inputs and carries a text. It is never run
converting = ContextVar("converting", default=False)  # true while a graph is traced for ONNX


def onnx_operator(
    name: str, inputs: Sequence[Tensor | None], shape: Sequence[int | None], **attributes: object
) -> Tensor:
    """Its first output. None leaves out an optional input."""
    absent = [place for place, tensor in enumerate(inputs) if tensor is None]
    given = [tf.convert_to_tensor(tensor) for tensor in inputs if tensor is not None]
    [output] = tf.raw_ops.PyFuncStateless(
        input=given, token=json.dumps([name, absent, attributes]), Tout=[tf.float32]
    )
    output.set_shape(shape)
    return output
