"""JSON and arrays on disk."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ansptr.errors import InputError

Json = dict[str, Any]
Array = NDArray[Any]


def read_json(path: Path, parse_int: Callable[[str], int] | None = None) -> Any:
    try:
        return json.loads(path.read_bytes(), parse_int=parse_int)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON, or cut off ({error})") from None


def write_json(path: Path, value: object, indent: int | None = None) -> None:
    path.write_text(json.dumps(value, indent=indent) + "\n", encoding="ascii")


def map_array(path: Path) -> Array:
    return np.asarray(np.load(path, mmap_mode="r"))


def hash_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
