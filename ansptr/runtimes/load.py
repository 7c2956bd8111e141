"""Which of a model's stored forms answers."""

import shutil
from importlib.util import find_spec
from pathlib import Path

from ansptr.runtimes.network import Network
from ansptr.runtimes.onnx import ONNX_GRAPH, OnnxNetwork
from ansptr.runtimes.saved_model import SAVED_MODEL, restore
from ansptr.runtimes.startup import starting_tensorflow


def load_network(folder: Path, is_transformer: bool = False) -> Network:
    """Its ONNX graph if it has one, unless it is a transformer whose SavedModel can run on a GPU."""
    on_gpu = is_transformer and (folder / SAVED_MODEL).is_file() and _has_gpu()
    if (folder / ONNX_GRAPH).is_file() and not on_gpu:
        return OnnxNetwork(folder / ONNX_GRAPH)
    return restore(folder, onednn=is_transformer)


def _has_gpu() -> bool:
    """TensorFlow takes seconds to say, so it is asked only where NVIDIA's driver and libraries are."""
    if not (shutil.which("nvidia-smi") and find_spec("nvidia") and find_spec("tensorflow")):
        return False
    with starting_tensorflow(keras=False):
        import tensorflow as tf

        return bool(tf.config.list_physical_devices("GPU"))
