"""Many texts' tokens: made on all cores, and kept in a folder."""

from pathlib import Path

import numpy as np
from joblib import Parallel, delayed, parallel_config

from ansptr.store.files import map_array, read_json, write_json
from ansptr.text.tokens import Tokens, join, tokenize

_ARRAYS = ("ids", "spans", "bounds")
_CHARACTERS_PER_JOB = 2_000_000


def tokenize_in_parallel(texts: list[str]) -> Tokens:
    jobs = sum(map(len, texts)) // _CHARACTERS_PER_JOB + 1
    size = len(texts) // jobs + 1
    work = (delayed(tokenize)(texts[i : i + size]) for i in range(0, len(texts) or 1, size))
    with parallel_config("loky", idle_worker_timeout=2):  # they would outstay a run that is killed
        return join(Parallel(n_jobs=-1 if jobs > 1 else 1)(work))


def save_tokens(texts: list[str], tokens: Tokens, folder: Path) -> None:
    write_json(folder / "texts.json", texts)
    write_json(folder / "words.json", tokens.words)
    for name in _ARRAYS:
        np.save(folder / f"{name}.npy", getattr(tokens, name))


def load_tokens(folder: Path) -> tuple[list[str], Tokens]:
    arrays = (map_array(folder / f"{name}.npy") for name in _ARRAYS)
    return read_json(folder / "texts.json"), Tokens(read_json(folder / "words.json"), *arrays)
