"""What a stage is given: paths, or rows in memory."""

import os
from pathlib import Path
from typing import TypeGuard

PathLike = str | Path


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def files_of(*sources: object) -> list[Path]:
    return [Path(source) for source in sources if is_path(source)]
