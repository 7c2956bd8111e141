"""A SavedModel as a function."""

import glob
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ansptr.errors import InputError
from ansptr.runtimes.network import Network
from ansptr.runtimes.startup import is_forked, refuse_after_fork, starting_tensorflow

SAVED_MODEL = "saved_model.pb"


def restore(folder: Path, onednn: bool = False) -> Network:
    """oneDNN makes a transformer 40% faster, and a small network slower and larger."""
    # A pool's worker that failed while unpickling a reader would leave its caller waiting for ever.
    restored: Any = None if is_forked() else load_saved_model(folder, onednn)

    def read(inputs: dict[str, Any]) -> Any:
        refuse_after_fork()
        return restored.read(inputs)

    return read


def load_saved_model(folder: Path, onednn: bool = False) -> Any:
    with starting_tensorflow(onednn=onednn, keras=False), ExitStack() as stack:
        import tensorflow as tf

        plain = folder
        if glob.escape(str(folder)) != str(folder):  # TensorFlow would take the path for a pattern
            plain = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            shutil.copytree(folder / "variables", plain / "variables", copy_function=shutil.copyfile)
            shutil.copyfile(folder / SAVED_MODEL, plain / SAVED_MODEL)
        try:
            return tf.saved_model.load(str(plain))
        except (OSError, ValueError, RuntimeError, tf.errors.OpError) as error:
            raise InputError(f"{folder}: the SavedModel is damaged ({type(error).__name__})") from error
