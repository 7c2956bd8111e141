"""An index that is kept in step with its files."""

import os
import sqlite3
import threading
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ansptr.documents import cache
from ansptr.documents.extract import extract_text
from ansptr.documents.files import (
    Root,
    Scan,
    check_present,
    is_current,
    is_untouched,
    read_files,
    readable,
    rows_of,
    scan,
    source_of,
)
from ansptr.documents.index import File, Index, Row
from ansptr.documents.notices import Progress, log_skipped, reporting
from ansptr.progress import log

_STORED_FROM = 20_000  # bytes; less is read and encoded again in no time
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR")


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
        self._reals = [root.real for root in self.roots]
        self._lock = threading.Lock()
        self._may_store = not texts  # text from a pipe or a program is never written down
        if paths:
            cache.tidy_others(self._reals)
        check_present(paths)
        self.index = Index()
        self.index.change(added=map(_read_text, texts))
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
        known = {
            f.path: {"source": self.source(f.path)} | self.metadata.get(f.path, {})
            for f in self.index.files()
        }
        return [
            path for path, own in known.items() if all(_meets(own.get(k, []), v) for k, v in where.items())
        ]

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
            return self._update(Index(), found, progress)

    def _index_for(self, found: Scan) -> Index:
        if not self._may_store or (self.index.path and not self.index.is_removed):
            return self.index
        size = sum(each.size + 1000 for each in found.files.values())
        if size >= _STORED_FROM or self.index.path or cache.index_path(self._reals).exists():
            return cache.open_index(self._reals)
        return self.index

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
            with reporting(len(unread), sum(each.size for each in unread.values()), progress) as advance:
                for batch in read_files(unread):
                    index.change(added=batch)
                    advance(len(batch))
            index.scrub()
            self._note_skipped(
                found, index.files() if unread or gone or self.metadata else list(known.values())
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
        log_skipped(news, partly, {str(root.named) for root in self.roots})
        self.skipped = skipped


def _real(path: Path) -> str:
    """A link to a file keeps its own name, which says what type it is."""
    return os.path.realpath(path) if path.is_dir() else str(Path(os.path.realpath(path.parent), path.name))


def _meets(value: object, wanted: object) -> bool:
    return any(each in _listed(wanted) for each in _listed(value))


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def _read_text(text: Text) -> tuple[File, list[Row]]:
    document = extract_text(readable(text.text), text.kind)
    rows = rows_of(document, title := readable(str(text.metadata.get("title") or "")))
    problem = "" if rows else "has no text"
    return File(text.source, title=title or document.title, problem=problem, passages=len(rows)), rows
