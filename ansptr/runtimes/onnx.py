"""An ONNX graph as a function."""

import os
from functools import cache
from pathlib import Path
from threading import Semaphore
from typing import Any

from ansptr.errors import InputError
from ansptr.runtimes.cores import cores
from ansptr.runtimes.startup import environment
from ansptr.store.files import Array, map_array
from ansptr.vocabulary.features import Inputs

ONNX_GRAPH = "model.onnx"  # in a model's folder
RANKER_GRAPH = "ranker.onnx"  # a cross-encoder, which a reader may have beside it
# Two graphs can share their word pieces' table. Each then takes it as an input, from this file.
SHARED_TABLE, TABLE_INPUT = "pieces.npy", "pieces/embeddings"


class OnnxNetwork:
    """Runs in the thread that calls it. ONNX Runtime's own threads would hang after a fork."""

    def __init__(self, path: Path) -> None:
        self._session = _open(path)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]
        self._table = (
            {TABLE_INPUT: map_array(path.with_name(SHARED_TABLE))} if TABLE_INPUT in self._inputs else {}
        )

    def __call__(self, inputs: Inputs) -> dict[str, Array]:
        inputs = inputs | self._table
        with _turns(os.getpid()):
            found = self._session.run(None, {name: inputs[name] for name in self._inputs})
        return dict(zip(self._outputs, found, strict=True))


@cache
def _turns(process: int) -> Semaphore:
    """More calls at once than cores would only take more memory. A forked process gets its own count."""
    return Semaphore(cores())


def _open(path: Path) -> Any:
    with environment(ORT_DISABLE_TELEMETRY="1"):  # it reads this once, as it starts
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape that it has seen
        options.log_severity_level = 4
        try:
            return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], enable_fallback=0)
        except Exception as error:  # its errors share no other base
            raise InputError(f"{path}: the ONNX graph is damaged ({type(error).__name__})") from error
