"""Turn a BERT checkpoint's word-piece embeddings into a vector table."""

import shutil
from pathlib import Path

import numpy as np

from ansptr.errors import InputError
from ansptr.store.files import Array
from ansptr.store.hub import WEIGHTS, fetch, open_weights
from ansptr.vocabulary.vectors import TABLE, TOKENIZER, Vectors, unit_length

DEFAULT_DIMENSION = 192
_SPREAD = 0.6  # of a GloVe component, so that the same learning rates suit both


def import_checkpoint_vectors(source: str, folder: Path, dimension: int | None) -> Vectors:
    """`source` is a checkpoint's folder, or its name on Hugging Face."""
    checkpoint = fetch(source, (WEIGHTS, TOKENIZER))
    if not (checkpoint / TOKENIZER).is_file():
        raise InputError(f"{source}: has no {TOKENIZER}; expected a BERT-style checkpoint")
    table = _read_embeddings(checkpoint, source)
    table = unit_length(table - table.mean(axis=0))
    _, axes = np.linalg.eigh(table.T @ table)  # principal axes, the weakest first
    reduced = table @ axes[:, ::-1][:, : dimension or DEFAULT_DIMENSION]
    (reduced * (_SPREAD / reduced.std())).astype("<f2").tofile(folder / TABLE)
    shutil.copyfile(checkpoint / TOKENIZER, folder / TOKENIZER)
    return Vectors(folder, "pieces", reduced.shape[1])


def _read_embeddings(checkpoint: Path, source: str) -> Array:
    with open_weights(checkpoint, source) as weights:
        for name in weights.keys():  # noqa: SIM118 (not a dict)
            if name.endswith("word_embeddings.weight"):
                return np.array(weights.get_tensor(name), np.float32)
    raise InputError(f"{source}: has no word_embeddings table; expected a BERT-style checkpoint")
