"""Hugging Face checkpoints, by name or in a folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ansptr.errors import InputError

WEIGHTS = "model.safetensors"


def is_hub_name(source: str) -> bool:
    """A mistyped file name should not be looked up on the network."""
    path = Path(source)
    is_file_name = path.suffix.lower() in (".txt", ".zip", ".vec", ".gz", ".bin", ".json", ".safetensors")
    return len(path.parts) <= 2 and not (is_file_name or path.is_absolute() or path.exists())


def fetch(source: str, files: Sequence[str]) -> Path:
    """The folder that has those of these files that the checkpoint has."""
    if Path(source).is_dir():
        return Path(source)
    if not is_hub_name(source):
        raise InputError(f"{source}: expected a checkpoint's folder, or its name on Hugging Face")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(source, allow_patterns=list(files)))
    except Exception as error:  # its network library's errors share no other base
        cause = "not found here, and could not be downloaded from Hugging Face"
        raise InputError(f"{source}: {cause} ({type(error).__name__})") from None


@contextmanager
def open_weights(folder: Path, source: str) -> Iterator[Any]:
    from safetensors import SafetensorError, safe_open

    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{source}: has no {WEIGHTS}; pickled and sharded weights are not read")
    try:
        with safe_open(folder / WEIGHTS, framework="numpy") as weights:
            yield weights
    except SafetensorError as error:
        raise InputError(f"{folder / WEIGHTS}: cut off or damaged ({error})") from None
