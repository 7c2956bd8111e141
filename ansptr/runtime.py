"""How many cores there are, and starting TensorFlow quietly."""

import os
import sys
import tempfile
from functools import cache

from ansptr.progress import log


@cache
def cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine's."""
    from joblib import cpu_count

    return int(cpu_count())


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
            import tensorflow as tf

            tf.config.list_physical_devices()
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
        notices.seek(0)
        log.debug(notices.read().decode(errors="replace"))
