"""Which of a model's stored forms answers."""

from pathlib import Path

from ansptr.runtimes.network import Network
from ansptr.runtimes.onnx import ONNX_GRAPH, OnnxNetwork
from ansptr.runtimes.saved_model import restore


def load_network(folder: Path, is_transformer: bool = False) -> Network:
    """Its ONNX graph if it has one, which needs no TensorFlow; otherwise its SavedModel."""
    if (folder / ONNX_GRAPH).is_file():
        return OnnxNetwork(folder / ONNX_GRAPH)
    return restore(folder, onednn=is_transformer)
