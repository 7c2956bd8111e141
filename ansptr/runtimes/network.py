"""A SavedModel as a function, and running it on all cores."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from ansptr.errors import InputError
from ansptr.runtimes.cores import cores
from ansptr.vocabulary.features import Inputs

Network = Callable[[Inputs], Mapping[str, Any]]

_MAX_THREADS = 4  # each holds a batch's activations
_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")


def restore(folder: Path) -> Network:
    import tensorflow as tf

    try:
        restored = tf.saved_model.load(str(folder))
    except (OSError, ValueError, RuntimeError, tf.errors.OpError) as error:
        raise InputError(f"{folder}: the SavedModel is damaged ({type(error).__name__})") from error
    return lambda inputs: restored.read(inputs)  # which keeps the variables alive


def on_every_core(read: Callable[[_Batch], _Result], batches: Iterable[_Batch]) -> list[_Result]:
    """A recurrent step is too small to split between cores, so each core takes whole batches."""
    with ThreadPoolExecutor(min(cores(), _MAX_THREADS)) as pool:
        return list(pool.map(read, batches))
