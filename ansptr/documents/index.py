"""Passages, their terms and what is derived from them, in SQLite with FTS5."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import msgpack

from ansptr.documents.passages import Passage
from ansptr.store.files import Array

# There is no write-ahead log, as it would keep deleted text.
_SCHEMA = """
PRAGMA secure_delete = ON;
PRAGMA cache_size = -32000;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, stamp, digest, title, problem, passages, entries);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, file INTEGER, head, body, data, is_entry);
CREATE TABLE IF NOT EXISTS derived (file INTEGER, name TEXT, data BLOB, PRIMARY KEY (file, name));
CREATE INDEX IF NOT EXISTS passages_of_file ON passages (file);
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (
    head, body, content = passages, content_rowid = id, tokenize = ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (search, row);
"""
_HITS = """SELECT p.id, file, head, body, data, is_entry, path, stamp, digest, title
    FROM passages p JOIN files f ON f.id = file"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_DECODER = msgpack.Decoder(Passage)
_WAIT = 600  # seconds, for another process's transaction


class File(NamedTuple):
    path: str
    stamp: str = ""
    digest: str = ""
    title: str = ""
    problem: str = ""  # why it has no passages, or what in it could not be read
    passages: int = 0
    entries: int = 0  # those of its passages that are an FAQ's answers


class Row(NamedTuple):
    head: str  # the terms of the file's name, its title and the headings
    body: str
    data: bytes
    is_entry: bool = False  # of an FAQ; it has no terms, as it is matched and not searched


class Hit(NamedTuple):
    id: int
    file_id: int
    row: Row
    file: File

    @property
    def passage(self) -> Passage:
        return _DECODER.decode(self.row.data)


class Index:
    """Threads may share one. A file's passages come and go in one transaction."""

    def __init__(self, path: Path | None = None, wait: float = _WAIT) -> None:
        """Without a `path` it is in memory."""
        self.path, self._lock = path, threading.Lock()
        self._database = sqlite3.connect(
            path or ":memory:", timeout=wait, isolation_level=None, check_same_thread=False
        )
        self._database.executescript(_SCHEMA)
        self._inode = path and path.stat().st_ino

    @property
    def is_removed(self) -> bool:
        """SQLite must then leave it alone, or it would take the journal of its successor for its own."""
        try:
            return self._inode != (self.path and self.path.stat().st_ino)
        except OSError:
            return True

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def fact(self, name: str) -> Any:
        found = self._select("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(found[0][0]) if found else None

    def set_fact(self, name: str, value: object) -> None:
        self._select("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def files(self) -> list[File]:
        return list(self.files_by_id().values())

    def files_by_id(self, ids: Sequence[int] | None = None) -> dict[int, File]:
        """An id is never used again, not even for the same path."""
        among, keys = ("", []) if ids is None else (f"WHERE id {_AMONG}", [json.dumps(ids)])
        found = self._select(f"SELECT * FROM files {among} ORDER BY id", *keys)
        return {key: File(os.fsdecode(path), *rest) for key, path, *rest in found}

    def ids_of(self, paths: Iterable[str]) -> list[int]:
        wanted = set(map(os.fsencode, paths))
        return [key for key, path in self._select("SELECT id, path FROM files") if path in wanted]

    def version(self) -> object:
        """It changes whenever a file comes or goes."""
        return self._select("SELECT count(*), max(id) FROM files")

    def size(self) -> int:
        """How many passages there are to search."""
        return int(self._select("SELECT total(passages - entries) FROM files")[0][0])

    def change(self, removed: Iterable[str] = (), added: Iterable[tuple[File, list[Row]]] = ()) -> None:
        """An added file replaces the one at its path. Call `scrub` after the last change."""
        with self._transaction() as run:
            for path in removed:
                self._remove(path)
            for file, rows in added:
                self._remove(file.path)
                values = os.fsencode(file.path), *file[1:]
                key = run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
                for row in rows:
                    number = run("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", (key, *row)).lastrowid
                    run("INSERT INTO search (rowid, head, body) VALUES (?, ?, ?)", (number, *row[:2]))

    def restamp(self, files: Iterable[File]) -> None:
        with self._transaction() as run:
            for file in files:
                values = file.stamp, os.fsencode(file.path), file.digest
                run("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", values)

    def derived(self, file_id: int, name: str) -> bytes:
        """Empty if it has not been kept."""
        found = self._select("SELECT data FROM derived WHERE file = ? AND name = ?", file_id, name)
        return bytes(found[0][0]) if found else b""

    def files_with(self, name: str) -> set[int]:
        return {key for (key,) in self._select("SELECT file FROM derived WHERE name = ?", name)}

    def keep_derived(self, name: str, by_file: Mapping[int, bytes]) -> None:
        """It goes when its file goes. What there is no room for will be worked out again."""
        with suppress(sqlite3.OperationalError, sqlite3.DataError), self._transaction() as run:
            for key, data in by_file.items():
                run("REPLACE INTO derived SELECT id, ?, ? FROM files WHERE id = ?", (name, data, key))

    def scrub(self) -> None:
        """Leave no trace in the file of what was removed."""
        if self.path and (removal := self.fact("unscrubbed")):
            self._select("INSERT INTO search (search) VALUES ('optimize')")  # it had only marked the terms
            self._select("VACUUM")  # secure_delete misses the copies that a row leaves when it is moved
            self._select("DELETE FROM facts WHERE name = 'unscrubbed' AND value = ?", json.dumps(removal))

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many passages have each term."""
        query = "SELECT total(doc) FROM vocabulary WHERE term = ?"
        return {term: int(self._select(query, term)[0][0]) for term in terms}

    def search(self, terms: Sequence[str], count: int, files: Sequence[str] | None = None) -> list[Hit]:
        """BM25's best `count` among `files`. If too few have any of the terms, others follow."""
        among, keys = "", []
        if files is not None:
            keys = [json.dumps(self.ids_of(files))]
            among = f"AND +rowid IN (SELECT id FROM passages WHERE file {_AMONG})"
        best = f"SELECT rowid FROM search WHERE search MATCH ? {among} ORDER BY bm25(search), rowid LIMIT ?"
        words = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
        count = min(count, 2**62)
        hits = self._hits(f"WHERE p.id IN ({best})", words, *keys, count) if terms else []
        if len(hits) < count:
            others = f"WHERE NOT is_entry AND p.id NOT {_AMONG} {f'AND file {_AMONG}' * len(keys)} LIMIT ?"
            hits += self._hits(others, json.dumps([hit.id for hit in hits]), *keys, count - len(hits))
        return hits

    def around(self, hit: Hit, reach: int) -> list[Hit]:
        """Nothing, if the file has been replaced since."""
        where = "WHERE path = ? AND digest = ? AND p.id BETWEEN ? AND ? ORDER BY p.id"
        return self._hits(where, os.fsencode(hit.file.path), hit.file.digest, hit.id - reach, hit.id + reach)

    def passages_of(self, path: str) -> list[Hit]:
        return self._hits("WHERE path = ? ORDER BY p.id", os.fsencode(path))

    def passages_in(self, file_id: int, *, are_entries: bool) -> list[Hit]:
        return self._hits("WHERE file = ? AND is_entry = ? ORDER BY p.id", file_id, are_entries)

    def passages_with(self, ids: Sequence[int]) -> list[Hit]:
        return self._hits(f"WHERE NOT is_entry AND p.id {_AMONG}", json.dumps(ids))

    def passage_ids(self) -> Array:
        """Two rows: the ids of the passages that are searched, in order, and those of their files."""
        found = self._select("SELECT id, file FROM passages WHERE NOT is_entry ORDER BY id")
        return np.array(found, np.int64).reshape(-1, 2).T.copy()

    def _hits(self, where: str, *values: object) -> list[Hit]:
        found = self._select(f"{_HITS} {where}", *values)
        return [Hit(row[0], row[1], Row(*row[2:6]), File(os.fsdecode(row[6]), *row[7:])) for row in found]

    def _remove(self, path: str) -> None:
        run = self._database.execute
        for (key,) in run("SELECT id FROM files WHERE path = ?", (os.fsencode(path),)).fetchall():
            old = "SELECT 'delete', id, head, body FROM passages WHERE file = ?"
            run(f"INSERT INTO search (search, rowid, head, body) {old}", (key,))
            run("DELETE FROM passages WHERE file = ?", (key,))
            run("DELETE FROM derived WHERE file = ?", (key,))
            run("DELETE FROM files WHERE id = ?", (key,))
            run("REPLACE INTO facts VALUES ('unscrubbed', ?)", (json.dumps(key),))

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._locked():
            return self._database.execute(query, values).fetchall()

    def _locked(self) -> threading.Lock:
        if self.is_removed:
            raise sqlite3.OperationalError("the index has been removed")
        return self._lock

    @contextmanager
    def _transaction(self) -> Iterator[Any]:
        with self._locked(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield self._database.execute
