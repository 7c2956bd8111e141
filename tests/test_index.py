"""The stored index: what it keeps, what it forgets, and what it survives."""

import os
import random
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from conftest import with_package

from ansptr import Documents, InputError
from ansptr.documents import cache, files
from ansptr.documents.library import Library

QUESTION = "What is the code of the gate?"
FILLER = "Swallows nest under the eaves of barn {}, and leave in the autumn. " * 12


@pytest.fixture(autouse=True)
def indexes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "ansptr" / "indexes"


@pytest.fixture
def folder(tmp_path):
    """Large enough to be stored."""
    (folder := tmp_path / "docs" / "farm").mkdir(parents=True)
    for number in range(130):
        (folder / f"barn{number}.md").write_text(FILLER.replace("{}", str(number)))
    (folder / "gate.md").write_text("# Gate\n\nThe code of the gate is 4821. It was set by Quillfeather.")
    return folder


def stored_bytes(indexes):
    return b"".join(path.read_bytes() for path in indexes.iterdir()).lower()


def read_on_load(*paths):
    calls = []
    Library(paths, [], lambda *call: calls.append(call))
    return calls[-1] if calls else None


def test_only_changed_files_are_read_again(folder, indexes):
    assert read_on_load(folder) == (131, 131)
    assert read_on_load(folder) is None
    (folder / "barn1.md").touch()
    (folder / "barn2.md").write_text("Owls live here.")
    (folder / "new.txt").write_text("Bats live here.")
    assert read_on_load(folder) == (2, 2)
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (indexes, *indexes.iterdir())} == {0}


def test_an_unchanged_file_is_not_even_opened(folder, monkeypatch):
    monkeypatch.setattr(files, "_COARSEST_CLOCK", 0)
    library = Library([folder], [])
    monkeypatch.setattr(files, "_digest", None)
    assert library.refresh() == (0, 0)


@pytest.mark.parametrize("clock", [0, 2 * 10**9])
def test_an_edit_that_keeps_size_and_time_is_seen_without_a_refresh(
    folder, indexes, compact, monkeypatch, clock
):
    monkeypatch.setattr(files, "_COARSEST_CLOCK", clock)
    documents, gate = Documents.load(folder, reader=compact), folder / "gate.md"
    assert documents.ask(QUESTION)[0].text == "4821"
    assert b"quillfeath" in stored_bytes(indexes)
    before = gate.stat()
    gate.write_text(gate.read_text().replace("4821", "7395").replace("Quillfeather", "Marrowgatter"))
    os.utime(gate, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert documents.ask(QUESTION)[0].text == "7395"
    assert b"llfeath" not in stored_bytes(indexes)
    gate.unlink()
    assert "7395" not in documents.ask(QUESTION)[0].passage
    assert b"rowgatt" not in stored_bytes(indexes)


def test_no_word_outlives_its_file_however_the_files_come_and_go(folder, indexes):
    chance, library, kept, dropped = random.Random(0), Library([folder], []), {}, []
    for _ in range(12):
        for name in chance.sample(range(150), 60):
            path, word = folder / f"secret{name}.txt", f"{chance.getrandbits(48):015}"
            dropped += [kept.pop(name)] if name in kept else []
            path.unlink(missing_ok=True)
            if chance.random() < 0.6:
                path.write_text(f"The number is {word}. " * chance.randint(1, 40))
                kept[name] = word
        library.refresh()
        stored = stored_bytes(indexes)
        assert [word for word in dropped if word[3:].encode() in stored] == []
    assert all(word.encode() in stored for word in kept.values())


def test_other_indexes_of_a_file_forget_it_too(folder, indexes):
    Library([folder], [])
    Library([folder.parent], [])
    (folder / "gate.md").unlink()
    Library([folder], [])
    assert b"llfeath" not in stored_bytes(indexes)
    folder.parent.rename(folder.parents[1] / "moved")
    with pytest.raises(InputError, match="no such file"):
        Library([folder], [])
    assert list(indexes.iterdir()) == []


def test_small_files_and_texts_are_not_stored(folder, indexes):
    Documents.load(folder / "gate.md")
    Documents.from_texts([FILLER] * 400)
    assert not indexes.exists()


@pytest.mark.parametrize("damage", ["header", "middle", "cut", "cleared"])
def test_a_damaged_index_is_built_again(folder, indexes, compact, damage):
    documents = Documents.load(folder, reader=compact)
    [path] = indexes.glob("*.sqlite")
    content = path.read_bytes()
    middle = content[:40000] + b"\xff" * (len(content) - 40000)
    path.write_bytes({"header": b"junk" * 500, "middle": middle}.get(damage, content[:30000]))
    if damage == "cleared":
        path.unlink()
    assert Documents.load(folder, reader=compact).ask(QUESTION)[0].text == "4821"
    (folder / "gate.md").write_text("The code of the gate is 1066.")
    assert documents.ask(QUESTION)[0].text == "1066"


def test_a_cache_that_cannot_be_written_does_not_stop_ask(ansptr, folder, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    outcome = ansptr("ask", QUESTION, folder, "--json")
    assert outcome.json[0]["text"] == "4821"
    assert "kept in memory" in outcome.err


BUILD = """
import os, sys
from pathlib import Path
from ansptr.documents import cache, files, index, library
files._BATCH_BYTES, remove, left = 20_000, index.Index._remove, [int(sys.argv[2])]
def counted(self, path):
    left[0] -= 1
    if not left[0]:
        os.kill(os.getpid(), 9)
    remove(self, path)
index.Index._remove = counted
library.Library([Path(sys.argv[1])], [])
"""


def test_a_kill_and_two_builds_at_once_leave_a_whole_index(folder, indexes):
    def start(killed_at):
        return subprocess.Popen([sys.executable, "-c", BUILD, folder, str(killed_at)], env=with_package())

    assert start(55).wait() == -signal.SIGKILL
    assert [each.wait() for each in (start(-1), start(-1))] == [0, 0]
    assert read_on_load(folder) is None
    with closing(sqlite3.connect(next(indexes.glob("*.sqlite")))) as database:
        database.execute("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)")
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT count(DISTINCT file) FROM passages").fetchall() == [(131,)]


def test_threads_ask_while_files_change(folder, compact):
    documents = Documents.load(folder, reader=compact)

    def edit():
        for number in range(8):
            (folder / ".draft").write_text(f"The code of the gate is 500{number}.")
            (folder / ".draft").replace(folder / "gate.md")
            documents.refresh()
            time.sleep(0.02)

    with ThreadPoolExecutor(5) as pool:
        editing = pool.submit(edit)
        found = {answers[0].text for answers in pool.map(documents.ask, [QUESTION] * 12)}
        editing.result()
    assert found <= {"4821", *(f"500{number}" for number in range(8))}
    assert documents.ask(QUESTION)[0].text == "5007"


def test_workers_build_the_same_index(folder, monkeypatch):
    alone = Library([folder], []).index.files()
    monkeypatch.setattr(files, "_BATCH_BYTES", 20_000)
    monkeypatch.setattr(files, "_BYTES_FOR_WORKERS", 0)
    assert [(f.path, f.passages) for f in Library([folder.parent], []).index.files()] == [
        (f.path, f.passages) for f in alone
    ]


def test_the_command_lists_and_clears(ansptr, folder, indexes, tmp_path):
    Library([folder], [])
    assert [(row["paths"], row["files"]) for row in ansptr("index", "--json").json] == [([str(folder)], 131)]
    assert "131 files" in ansptr("index", "list", "docs").out
    assert "No index" in ansptr("index", "clear", "elsewhere").err
    assert ansptr("index", "clear", folder / "gate.md").out.startswith(f"Cleared {folder}")
    assert list(indexes.iterdir()) == []


def test_an_index_that_was_cleared_while_open_leaves_its_successor_alone(folder, indexes, compact):
    documents = Documents.load(folder, reader=compact)
    cache.clear()
    Library([folder], [])
    assert documents.ask(QUESTION)[0].text == "4821"
    assert documents.refresh() == (0, 0)
    assert read_on_load(folder) is None
