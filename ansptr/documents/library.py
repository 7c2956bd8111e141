"""An index that is kept in step with its files."""

import logging
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ansptr.documents import cache
from ansptr.documents.extract import extract_text
from ansptr.documents.files import (
    NOT_A_DOCUMENT,
    Root,
    Scan,
    is_current,
    is_untouched,
    read_files,
    readable,
    rows_of,
    scan,
    source_of,
)
from ansptr.documents.index import File, Index, Row
from ansptr.errors import InputError
from ansptr.progress import log, progress_bar, some_of

Progress = Callable[[int, int], object]  # files read so far, and files to read

_STORED_FROM = 200_000  # bytes; less is read again in no time
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR")
_MOST_NAMED = 20
_BAR_FROM = 2_000_000


class Text(NamedTuple):
    """A document that is no file."""

    source: str
    text: str
    metadata: Mapping[str, Any]
    kind: str = "txt"


class Changes(NamedTuple):
    """How many files a refresh read, and how many it dropped because they are gone."""

    read: int = 0
    removed: int = 0


class Library:
    def __init__(
        self, paths: Sequence[Path], texts: Sequence[Text], progress: Progress | None = None
    ) -> None:
        self.roots = [Root(path, _real(path)) for path in paths]
        self.metadata = {text.source: dict(text.metadata) for text in texts}
        self.skipped: dict[str, str] = {}
        self._texts = [_read_text(text) for text in texts]
        self._reals = [root.real for root in self.roots]
        self._lock = threading.Lock()
        self._may_store = not texts  # text from a pipe or a program is never written down
        if paths:
            cache.tidy_others(self._reals)
        for path in paths:
            if not path.exists():
                raise InputError(f"{path}: no such file or folder")
        self.index = self._in_memory()
        self.refresh(progress)

    def source(self, path: str) -> str:
        return source_of(path, self.roots)

    def paths_of(self, source: str) -> list[str]:
        """What the index may call this source. Nothing on the disk is looked at."""
        path = Path(source)
        roots = [(named, real) for named, real in self.roots if path.is_relative_to(named)]
        roots = [(named, real) for named, real in roots if ".." not in path.relative_to(named).parts]
        paths = [str(real / path.relative_to(named)) for named, real in roots]
        return [source] if source in self.metadata else paths[:1]

    def paths_where(self, where: Mapping[str, Any] | None) -> list[str] | None:
        """Those whose metadata, or `source`, has each of these values, or one of each list of them."""
        if not where:
            return None
        paths = [file.path for file in self.index.files()]
        for name, wanted in where.items():
            values = {
                p: self.metadata.get(p, {}).get(name, self.source(p) if name == "source" else None)
                for p in paths
            }
            paths = [path for path in paths if any(each in _listed(wanted) for each in _listed(values[path]))]
        return paths

    def is_untouched(self, file: File) -> bool:
        return file.path in self.metadata or is_untouched(file)

    def refresh(self, progress: Progress | None = None, *, damaged: Index | None = None) -> Changes:
        """With `damaged`, that index is built again from nothing, unless another thread just has."""
        with self._lock:
            found = scan(self.roots)
            if damaged is self.index and not damaged.is_removed:
                self._drop_stored()
            for tries_left in (2, 1, 0):
                index = None
                try:
                    return self._update(index := self._index_for(found), found, progress)
                except (sqlite3.DatabaseError, OSError) as error:
                    if not self._may_store:
                        raise
                    if isinstance(error, sqlite3.DatabaseError) and not (index and index.is_removed):
                        self._drop_stored()
                    if not tries_left or getattr(error, "sqlite_errorname", "").startswith(_NO_ROOM):
                        log.warning("The index cannot be stored (%s), so it is kept in memory", error)
                        break
            self._may_store = False
            return self._update(self._in_memory(), found, progress)

    def _index_for(self, found: Scan) -> Index:
        if not self._may_store or (self.index.path and not self.index.is_removed):
            return self.index
        size = sum(each.size + 1000 for each in found.files.values())
        if size >= _STORED_FROM or self.index.path or cache.index_path(self._reals).exists():
            return cache.open_index(self._reals)
        return self.index

    def _in_memory(self) -> Index:
        index = Index()
        index.change(added=self._texts)
        return index

    def _drop_stored(self) -> None:
        with suppress(OSError):
            cache.remove(cache.index_path(self._reals))

    def _update(self, index: Index, found: Scan, progress: Progress | None) -> Changes:
        with cache.refreshing(index.path) if index.path else nullcontext():
            known = {file.path: file for file in index.files() if file.path not in self.metadata}
            same = {p for p, now in found.files.items() if p in known and is_current(known[p], now.stamp)}
            unread = {path: now for path, now in found.files.items() if path not in same}
            gone = known.keys() - found.files.keys()
            if gone:
                index.change(gone)
            touched = [(known[path], found.files[path].stamp) for path in same]
            if restamped := [file._replace(stamp=now) for file, now in touched if now and now != file.stamp]:
                index.restamp(restamped)
            with _reporting(len(unread), sum(each.size for each in unread.values()), progress) as advance:
                for batch in read_files(unread):
                    index.change(added=batch)
                    advance(len(batch))
            index.scrub()
            self._note_skipped(
                found, index.files() if unread or gone or self._texts else list(known.values())
            )
        if known and (unread or gone):
            cache.tidy_others(self._reals)
        self.index = index
        return Changes(len(unread), len(gone))

    def _note_skipped(self, found: Scan, files: list[File]) -> None:
        reasons = found.skipped | {file.path: file.problem for file in files if file.problem}
        skipped = {self.source(path): reason for path, reason in reasons.items()}
        news = {source: reason for source, reason in skipped.items() if self.skipped.get(source) != reason}
        partly = {self.source(file.path) for file in files if file.problem and file.passages}
        _log_skipped(news, partly, {str(root.named) for root in self.roots})
        self.skipped = skipped


def _log_skipped(skipped: dict[str, str], partly: set[str], named: set[str]) -> None:
    """Pictures, programs and the like are summed up, unless the user named them."""
    others, shown = [], 0
    for source, reason in skipped.items():
        suffix = Path(source).suffix.lower()
        if source not in named and (
            reason == NOT_A_DOCUMENT or (not suffix and reason.startswith("is not text"))
        ):
            others.append(_one_line(suffix) or "no extension")
            continue
        shown += 1
        level = logging.WARNING if shown <= _MOST_NAMED else logging.DEBUG
        log.log(level, "Skipped %s%s: %s", "part of " * (source in partly), _one_line(source), reason)
    if shown > _MOST_NAMED:
        log.warning("Skipped %d more; --verbose names them", shown - _MOST_NAMED)
    if others:
        what = "files that are not documents" if others[1:] else "file that is not a document"
        log.warning("Skipped %d %s (%s)", len(others), what, some_of(list(dict.fromkeys(others)), 6))


def _real(path: Path) -> str:
    """A link to a file keeps its own name, which says what type it is."""
    return os.path.realpath(path) if path.is_dir() else str(Path(os.path.realpath(path.parent), path.name))


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def _one_line(name: str) -> str:
    return " ".join(name.splitlines())


def _read_text(text: Text) -> tuple[File, list[Row]]:
    document = extract_text(readable(text.text), text.kind)
    rows = rows_of(document, title := readable(str(text.metadata.get("title") or "")))
    problem = "" if rows else "has no text"
    return File(text.source, title=title or document.title, problem=problem, passages=len(rows)), rows


@contextmanager
def _reporting(files: int, size: int, progress: Progress | None) -> Iterator[Callable[[int], None]]:
    done = 0

    def advance(more: int) -> None:
        nonlocal done
        done += more
        move_bar(more)
        if progress:
            progress(done, files)

    with progress_bar(f"Indexing {files:,} files", files * (size >= _BAR_FROM and not progress)) as move_bar:
        if files and progress:
            progress(0, files)
        yield advance
