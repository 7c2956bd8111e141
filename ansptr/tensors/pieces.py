"""Turn a BERT checkpoint's word-piece embeddings into a vector table."""

import shutil
from pathlib import Path

import numpy as np

from ansptr.errors import InputError
from ansptr.storage import Array
from ansptr.tensors.vectors import TABLE, TOKENIZER, Vectors

DEFAULT_DIMENSION = 192
_WEIGHTS = "model.safetensors"
_SPREAD = 0.6  # of a GloVe component, so that the same learning rates suit both


def import_pieces(source: str, folder: Path, dimension: int | None) -> Vectors:
    """`source` is a checkpoint's folder, or its name on Hugging Face."""
    checkpoint = Path(source) if Path(source).is_dir() else _download(source)
    for name in (_WEIGHTS, TOKENIZER):
        if not (checkpoint / name).is_file():
            raise InputError(f"{source}: has no {name}; expected a BERT-style checkpoint")
    table = _read_embeddings(checkpoint / _WEIGHTS)
    table -= table.mean(axis=0)
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    _, axes = np.linalg.eigh(table.T @ table)  # principal axes, the weakest first
    reduced = table @ axes[:, ::-1][:, : dimension or DEFAULT_DIMENSION]
    (reduced * (_SPREAD / reduced.std())).astype("<f2").tofile(folder / TABLE)
    shutil.copyfile(checkpoint / TOKENIZER, folder / TOKENIZER)
    return Vectors(folder, "pieces", reduced.shape[1])


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=[_WEIGHTS, TOKENIZER]))
    except (OSError, ValueError) as error:
        cause = f"no such file, and no Hugging Face model of that name ({type(error).__name__})"
        raise InputError(f"{name}: {cause}") from None


def _read_embeddings(path: Path) -> Array:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework="numpy") as weights:
            for name in weights.keys():  # noqa: SIM118 (not a dict)
                if name.endswith("word_embeddings.weight"):
                    return np.array(weights.get_tensor(name), np.float32)
    except SafetensorError as error:
        raise InputError(f"{path}: cut off or damaged ({error})") from None
    raise InputError(f"{path}: has no word_embeddings table; expected a BERT-style checkpoint")
