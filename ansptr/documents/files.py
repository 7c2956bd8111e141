"""Find the files that were named, tell which have changed, and read those."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack

from ansptr.documents.extract import Document, extract, is_supported
from ansptr.documents.index import File, Row
from ansptr.documents.passages import cut_passages
from ansptr.documents.terms import asking_term, terms
from ansptr.errors import InputError
from ansptr.formats.plain import MAX_FILE_BYTES
from ansptr.formats.walk import walk_files
from ansptr.runtimes.cores import cores

NOT_A_DOCUMENT = "is not a type of document that can be read"
Batch = list[tuple[File, list[Row]]]

_COARSEST_CLOCK = 2 * 10**9  # nanoseconds, on FAT
_BATCH_BYTES = 1_000_000
_BYTES_FOR_WORKERS = 8_000_000  # less is read in the time that they take to start
_MOST_WORKERS = 8


class Root(NamedTuple):
    named: Path
    real: str


class Found(NamedTuple):
    name: str  # below its root
    size: int
    stamp: str


@dataclass
class Scan:
    files: dict[str, Found] = field(default_factory=dict)  # by real path
    skipped: dict[str, str] = field(default_factory=dict)  # likewise


def check_present(paths: Iterable[Path]) -> None:
    for path in paths:
        try:
            path.stat()  # `exists` would also deny one that this user may not reach
        except FileNotFoundError, NotADirectoryError, ValueError:
            raise InputError(f"{path}: no such file or folder") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None


def scan(roots: Iterable[Root]) -> Scan:
    found = Scan()
    for real in sorted({root.real for root in roots if os.path.lexists(root.real)}):
        is_folder = Path(real).is_dir()
        for path in walk_files(Path(real), found.skipped) if is_folder else [Path(real)]:
            if not is_supported(path):
                found.skipped[str(path)] = NOT_A_DOCUMENT
            else:
                name = str(path)[len(real) :].lstrip(os.sep) if is_folder else path.name
                found.files.setdefault(str(path), Found(name, *_size_and_stamp(str(path))))
    return found


def source_of(path: str, roots: Iterable[Root]) -> str:
    """The path as the user would write it."""
    for named, real in roots:
        if is_under(path, real):
            return str(named / path[len(real) :].lstrip(os.sep))
    return path


def is_current(file: File, stamp: str | None = None) -> bool:
    """Whether the file still holds what was read. Its bytes are compared only if its stamp differs."""
    stamp = _size_and_stamp(file.path)[1] if stamp is None else stamp
    return bool(stamp and stamp == file.stamp) or _digest(file.path) == file.digest


def is_untouched(file: File) -> bool:
    """Otherwise a refresh has something to do, if only to stamp the file anew."""
    stamp = _size_and_stamp(file.path)[1]
    return stamp == file.stamp if stamp else is_current(file, stamp)


def is_under(path: str, root: str) -> bool:
    return path == root or path.startswith(root.rstrip(os.sep) + os.sep)


def read_files(files: dict[str, Found]) -> Iterator[Batch]:
    batches: list[dict[str, Found]] = []
    size = _BATCH_BYTES
    for path, found in files.items():
        if size >= _BATCH_BYTES:
            batches.append({})
            size = 0
        batches[-1][path] = found
        size += found.size + 1000
    workers = min(len(batches), _MOST_WORKERS)
    if workers < 2 or sum(found.size for found in files.values()) < _BYTES_FOR_WORKERS:
        yield from map(_read_batch, batches)
        return
    from joblib import Parallel, delayed

    workers = min(workers, cores())
    with Parallel(workers, return_as="generator", batch_size=1) as parallel:
        for first in range(0, len(batches), 16 * workers):  # in rounds, or results could pile up
            yield from parallel(map(delayed(_read_batch), batches[first : first + 16 * workers]))


def rows_of(document: Document, name: str = "") -> list[Row]:
    of_file = terms(f"{name} {document.title}")
    rows = []
    for passage in cut_passages(document):
        if passage.parts[0].kind == "answer":
            rows.append(Row("", "", msgpack.encode(passage), is_entry=True))
            continue
        head = f"{of_file} {terms(' '.join([*passage.headings, passage.caption]))}"
        head += "".join(f" {asking_term(each)}" for each in passage.headings[-1:] if each.endswith("?"))
        rows.append(Row(" ".join(dict.fromkeys(head.split())), terms(passage.text), msgpack.encode(passage)))
    return rows


def readable(text: str) -> str:
    """A file's name, a question or a text in memory may hold lone surrogates, which have no UTF-8."""
    return text.encode(errors="replace").decode()


def _read_batch(files: dict[str, Found]) -> Batch:
    return [_read(path, found) for path, found in files.items()]


def _read(path: str, found: Found) -> tuple[File, list[Row]]:
    file = File(path, found.stamp, _digest(path))  # both from before the text, so an edit meanwhile shows
    try:
        document = extract(Path(path))
    except InputError as error:
        return file._replace(problem=readable(str(error))), []
    except Exception as error:  # one odd file, deep inside some library, must not stop a whole folder
        return file._replace(problem=f"could not be read ({type(error).__name__})"), []
    rows = rows_of(document, readable(found.name.rpartition(".")[0] or found.name))
    counts = len(rows), sum(row.is_entry for row in rows)
    return File(*file[:3], document.title, "; ".join(document.notes), *counts), rows


def _size_and_stamp(path: str) -> tuple[int, str]:
    """A file that has only just changed has no stamp, as another edit could leave its times the same."""
    try:
        stat = os.stat(path)  # noqa: PTH116 (a third faster, for every file on every start)
    except OSError:
        return 0, ""
    if abs(time.time_ns() - max(stat.st_mtime_ns, stat.st_ctime_ns)) < _COARSEST_CLOCK:
        return stat.st_size, ""
    return stat.st_size, f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def _digest(path: str) -> str:
    try:
        if not Path(path).is_file() or Path(path).stat().st_size > MAX_FILE_BYTES:
            return ""
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return ""
