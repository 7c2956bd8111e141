"""Why TensorFlow sees no GPU, which it says only in the start-up notices that we silence."""

import ctypes
import os
import re
import subprocess
import sys

import tensorflow as tf

_CAUSE = re.compile(r"\] (.*(?:cuInit|dlopen|dynamic library|compute capability|DSO version).*)")


def why_no_gpu() -> str:
    if not tf.test.is_built_with_gpu_support():
        return "this build of TensorFlow supports none"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides them"
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "NVIDIA's driver is not installed, or Docker was not given --gpus"
    command = [sys.executable, "-c", "import tensorflow as tf; tf.config.list_physical_devices('GPU')"]
    said = subprocess.run(
        command, env=os.environ | {"TF_CPP_MIN_LOG_LEVEL": "0"}, capture_output=True, text=True
    )
    causes = _CAUSE.findall(said.stderr)
    return f"TensorFlow says: {causes[0]}" if causes else "--verbose shows what TensorFlow says"
