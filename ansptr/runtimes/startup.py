"""How many cores there are, and starting TensorFlow quietly."""

import gc
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from ansptr.progress import log
from ansptr.store.files import Json


def choose_kernels(manifests: list[Json]) -> None:
    """oneDNN makes a transformer 40% faster, and a small network slower and larger.

    TensorFlow reads this when it is imported, so later calls change nothing.
    """
    if "tensorflow" not in sys.modules:
        names = {manifest["architecture"]["name"] for manifest in manifests}
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1" if "transformer" in names else "0")


def start_tensorflow() -> None:
    """Import it for a command. Its start-up notices, which no setting silences, are dropped."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Reusing freed buffers saves a tenth of a training step, which otherwise goes to page faults.
    os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    sys.stderr.flush()
    standard_error = os.dup(2)
    with tempfile.TemporaryFile() as notices:
        os.dup2(notices.fileno(), 2)
        try:
            with _without_unused_libraries(), _kept_for_good():
                import nltk  # noqa: F401
                import tensorflow as tf

            tf.config.list_physical_devices()
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
        notices.seek(0)
        log.debug(notices.read().decode(errors="replace"))


@contextmanager
def _without_unused_libraries() -> Iterator[None]:
    """TensorFlow and NLTK import these if they can. Answering never uses them, and saves 100 MB."""
    hidden = [name for name in ("keras", "scipy") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


@contextmanager
def _kept_for_good() -> Iterator[None]:
    """Spares the garbage collector a walk over all of TensorFlow's objects, now, later and on exit."""
    if "tensorflow" in sys.modules:
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
