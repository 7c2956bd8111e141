"""The rule for every file that is written: whole, by one process, and never over something of the user's."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ansptr.errors import InputError

PNG_MARK = {"Software": "ansptr"}  # the `metadata` of a picture that we save


def check_output(
    path: Path, is_ours: Callable[[Path], bool], *, inputs: Iterable[Path] = (), overwrite: bool = False
) -> None:
    """Refuse one of the command's `inputs` always, and a file that we did not write unless `overwrite`."""
    check_not_input(path, inputs)
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: exists and is not a file; name another output")
    if path.exists() and path.stat().st_size and not overwrite and not is_ours(path):
        raise InputError(
            f"{path}: exists and ansptr did not write it; name another output, or add --overwrite"
        )


def check_not_input(path: Path, inputs: Iterable[Path]) -> None:
    """Nor may an output be a folder that holds an input."""
    for source in filter(Path.exists, inputs) if path.exists() else ():
        if any(map(path.samefile, (source, *source.resolve().parents))):
            raise InputError(f"{path}: would replace the input {source}; name another output")


def is_our_png(path: Path) -> bool:
    with path.open("rb") as file:
        return b"tEXtSoftware\0ansptr" in file.read(1024)


def beside(path: Path, pattern: str) -> Path:
    """A sibling whose name is `pattern`, with this one's in its braces."""
    return path.resolve().with_name(pattern.format(path.resolve().name))


@contextmanager
def only_writer(path: Path, doing: str) -> Iterator[None]:
    """Refuse a second process that is `doing` the same to `path`."""
    from filelock import FileLock, Timeout

    lock_file = beside(path, f".{{}}.{doing}")
    lock = FileLock(lock_file, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{path}: another process is {doing} into it") from None
    except PermissionError:
        cause = "its drafts and checkpoints go beside it, where this user may not write"
        raise InputError(f"{path}: {cause}; name an output inside a folder that is yours") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows keeps a file that is open
            lock_file.unlink()  # while it is held, or the next holder's could be removed
        lock.release()


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `path`, and keeps its mode, once it is whole and on the disk."""
    path = path.resolve()
    draft = beside(path, ".{}.draft")
    with only_writer(path, "writing"):
        try:
            with draft.open("wb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
