"""The stored indexes: one file for each set of paths that was asked, in the user's cache folder."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from ansptr.documents import extract
from ansptr.documents.files import is_current
from ansptr.documents.index import Index
from ansptr.progress import log

# Raise the first number when the schema, the passages, the terms or what is derived from them change.
_EDITION = f"4-{extract.EDITION}"
_KEPT_UNUSED = 30 * 24 * 3600  # seconds


class Stored(NamedTuple):
    location: Path
    paths: list[str]  # empty if it cannot be opened
    files: int
    size: int  # bytes
    last_used: float


def index_path(roots: Iterable[str]) -> Path:
    name = hashlib.sha256(json.dumps(sorted(set(roots))).encode()).hexdigest()[:24]
    return _folder() / f"{name}-{_EDITION}.sqlite"


def open_index(roots: Sequence[str]) -> Index:
    path = index_path(roots)
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.parent.chmod(0o700)
    # Closing a file of ours would drop the locks that SQLite holds on it anywhere in this process.
    if not path.exists():
        path.touch(0o600)  # its journal gets the same mode
    os.utime(path)
    index = Index(path)
    if not index.fact("paths"):
        index.set_fact("paths", sorted(set(roots)))
    return index


@contextmanager
def refreshing(path: Path) -> Iterator[None]:
    """So that two commands do not read the same files. SQLite itself keeps the index whole."""
    lock = FileLock(path.with_suffix(".lock"), mode=0o600)
    try:
        lock.acquire(timeout=2)
    except Timeout:
        log.info("Waiting for another process that is indexing these files")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def remove(path: Path) -> None:
    for each in (path.with_suffix(".sqlite-journal"), path, path.with_suffix(".lock")):
        each.unlink(missing_ok=True)


def stored_indexes(paths: Sequence[Path] = ()) -> Iterator[Stored]:
    """All of them, or those that hold anything at or under `paths`."""
    for location in sorted(_folder().glob("*.sqlite")):
        roots: list[str] = []
        files = 0
        with suppress(sqlite3.Error), closing(Index(location)) as index:
            roots, files = index.fact("paths") or [], sum(file.passages > 0 for file in index.files())
        if not paths or _overlap(roots, [os.path.realpath(path) for path in paths]):
            yield Stored(location, roots, files, location.stat().st_size, location.stat().st_mtime)


def clear(paths: Sequence[Path] = ()) -> list[Stored]:
    cleared = list(stored_indexes(paths))
    for stored in cleared:
        remove(stored.location)
    return cleared


def tidy_others(roots: Sequence[str]) -> None:
    """Other indexes must not keep the old text of these paths, nor that of paths which are gone."""
    with suppress(OSError):
        for location in set(_folder().glob("*.sqlite")) - {index_path(roots)}:
            with suppress(OSError, sqlite3.Error):  # one that is busy is being brought up to date
                _tidy(location, roots)
        if not any(map(os.path.lexists, roots)):
            remove(index_path(roots))


def _tidy(location: Path, asked: Sequence[str]) -> None:
    used = location.stat().st_mtime
    if not location.stem.endswith(f"-{_EDITION}") or time.time() - used > _KEPT_UNUSED:
        remove(location)
        return
    with closing(Index(location, wait=1)) as index:
        roots = index.fact("paths") or []
        if not all(map(os.path.lexists, roots)):
            remove(location)
        elif _overlap(roots, asked):
            index.change([file.path for file in index.files() if not is_current(file)])
            index.scrub()


def _overlap(some: Iterable[str], others: Iterable[str]) -> bool:
    these, those = set(map(Path, some)), set(map(Path, others))
    return any(
        not b.isdisjoint([path, *path.parents]) for a, b in ((these, those), (those, these)) for path in a
    )


def _folder() -> Path:
    return user_cache_path("ansptr") / "indexes"
