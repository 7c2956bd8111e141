"""Start TensorFlow quietly, with our settings, and leave the process's environment as it was."""

import gc
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from ansptr.errors import InputError
from ansptr.imports import hidden
from ansptr.progress import log
from ansptr.runtimes.cores import cores
from ansptr.runtimes.signals import DeferredStop

_UNUSED = ("keras", "scipy", "pandas")  # TensorFlow imports these if it can, which costs answering 100 MB
_started_in: set[int] = set()  # the process in which TensorFlow's threads run


@contextmanager
def environment(**defaults: str) -> Iterator[None]:
    """Set those that the user has not. Afterwards they go, as do any that a library has added."""
    before = set(os.environ)
    os.environ.update({name: value for name, value in defaults.items() if name not in before})
    try:
        yield
    finally:
        for name in os.environ.keys() - before:
            del os.environ[name]


@contextmanager
def starting_tensorflow(*, onednn: bool | None = None, keras: bool = True) -> Iterator[None]:
    """TensorFlow reads its settings once, when imported and at its first operation, so run that inside."""
    refuse_after_fork()
    _started_in.add(os.getpid())
    is_verbose = log.isEnabledFor(logging.DEBUG)
    settings = {
        "TF_CPP_MIN_LOG_LEVEL": "0" if is_verbose else "3",
        # Reusing freed buffers saves a tenth of a training step, which otherwise goes to page faults.
        "TF_CPU_ALLOCATOR_USE_BFC": "true",
        # TensorFlow would count the machine's cores, not a container's share.
        "TF_NUM_INTRAOP_THREADS": str(cores()),
        "TF_NUM_INTEROP_THREADS": str(cores()),
        "KERAS_BACKEND": "tensorflow",
    } | ({} if onednn is None else {"TF_ENABLE_ONEDNN_OPTS": str(int(onednn))})
    with environment(**settings):
        with DeferredStop().listening():  # an exception inside an extension's import aborts the process
            if "tensorflow" not in sys.modules:
                with nullcontext() if is_verbose else _silenced(), hidden(*_UNUSED), _kept_for_good():
                    import tensorflow as tf

                    tf.config.list_physical_devices()
                    uses_onednn()
            if keras:
                _import_keras()
        yield


def start_tensorflow() -> None:
    """With Keras, for one device."""
    with starting_tensorflow():
        import tensorflow as tf

        tf.add(0, 0)


def is_forked() -> bool:
    return not _started_in <= {os.getpid()}


def refuse_after_fork() -> None:
    if is_forked():
        raise InputError(
            "TensorFlow was started before this process was forked, and would hang here; "
            "load the model after the fork, or use multiprocessing's 'spawn' method"
        )


def uses_onednn() -> bool:
    """Its kernels round differently from TensorFlow's own. No public function tells."""
    from tensorflow.python.util import _pywrap_util_port

    return bool(_pywrap_util_port.IsMklEnabled())


def _import_keras() -> None:
    if os.environ["KERAS_BACKEND"] == "tensorflow":
        import keras

        if keras.backend.backend() == "tensorflow":
            return
    raise InputError("ansptr's models need Keras on TensorFlow; set KERAS_BACKEND=tensorflow")


@contextmanager
def _silenced() -> Iterator[None]:
    """No setting silences the notices that TensorFlow prints as it starts."""
    sys.stderr.flush()
    standard_error = os.dup(2)
    with tempfile.TemporaryFile() as notices:
        os.dup2(notices.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


@contextmanager
def _kept_for_good() -> Iterator[None]:
    """Spares the garbage collector a walk over all of TensorFlow's objects, now, later and on exit."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()
