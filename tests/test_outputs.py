"""No command replaces its own input, or a file that ansptr did not write."""

import csv
import errno
import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from conftest import write_squad

from ansptr import InputError, Reader, preprocess
from ansptr.documents.library import Library
from ansptr.store.builtin import SAMPLE_TEST, SAMPLE_TRAIN, STARTER
from ansptr.store.folders import check_replaceable
from ansptr.store.manifests import ModelManifest

ROW = {"Question": "When did it open?", "Context": "The canal opened in 1914.", "Answer": "1914"}
TINY = ("--model", "match-lstm-paper", "--hidden", 2, "--epochs", 1)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "command",
    [
        "predict one.json one.json",
        "predict one.json link.json",
        "predict one.details.json one.json",
        "predict one.json model/manifest.json --model model",
        "evaluate one.html p.json --report one.html",
        "train tensors model --init model",
    ],
)
def test_an_input_is_never_replaced(ansptr, tmp_path, command):
    for name in ("one.json", "one.details.json", "one.html"):
        Path(name).write_text(json.dumps(ROW))
    Path("link.json").symlink_to("one.json")
    shutil.copytree(STARTER, "model")
    if "tensors" in command:
        assert ansptr("preprocess", SAMPLE_TEST, "tokens").code == 0
        assert ansptr("midprocess", "tokens", "tensors", "--init", "model").code == 0
    before = contents(tmp_path)
    assert "would replace the input" in ansptr(*command.split(), "--overwrite").error
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ("predict one.json out.json", "out.json", '{"theme": "dark"}'),
        ("predict one.json out.json", "out.json", '{"sizes": [1, 2]}'),
        ("predict one.json out.json", "out.details.json", '{"notes": "mine"}'),
        ("predict one.json out.csv", "out.csv", "id,question,answer\n1,Why?,Because\n"),
        ("evaluate one.json p.json --report index.html", "index.html", "<h1>My site</h1>"),
    ],
)
def test_a_users_file_is_replaced_only_when_asked_and_keeps_its_mode(ansptr, tmp_path, command, name, text):
    Path("one.json").write_text(json.dumps(ROW))
    Path("p.json").write_text('{"1": "1914"}')
    Path(name).write_text(text)
    Path(name).chmod(0o600)
    before = contents(tmp_path)
    assert f"{name}: exists and ansptr did not write it" in ansptr(*command.split()).error
    assert contents(tmp_path) == before
    assert ansptr(*command.split(), "--overwrite").code == 0
    assert Path(name).read_text() != text
    assert ansptr(*command.split()).code == 0  # now it is ours
    assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600


def test_a_replaced_folder_keeps_its_mode(tmp_path):
    preprocess(SAMPLE_TEST, tmp_path / "tokens")
    (tmp_path / "tokens").chmod(0o700)
    preprocess(SAMPLE_TEST, tmp_path / "tokens")
    assert stat.S_IMODE((tmp_path / "tokens").stat().st_mode) == 0o700


def test_a_users_logs_are_kept_and_brackets_are_no_pattern(ansptr, tensors):
    (logs := Path("Project [2027]/m.logs")).mkdir(parents=True)
    (logs / "history.jsonl").write_text('{"step": 1, "note": "mine"}\n')
    (logs / "events.out.tfevents.1.host.v2").write_text("mine")
    assert "ansptr did not write it" in ansptr("train", tensors, "Project [2027]/m", *TINY).error
    (logs / "history.jsonl").unlink()
    assert ansptr("train", tensors, "Project [2027]/m", *TINY).code == 0
    assert (logs / "events.out.tfevents.1.host.v2").read_text() == "mine"
    assert Reader.load(Path("Project [2027]/m").resolve()).answer("Who?", "Ann did.")


def test_an_output_may_be_a_mount_point(tmp_path, monkeypatch):
    """Mounting takes privileges, so renaming fails here as the kernel would make it."""
    (out := tmp_path / "volume").mkdir()
    (out / "lost+found").mkdir()
    rename = os.rename

    def rename_unless_mounted(source, target):
        if out in (Path(source), Path(target)):
            raise OSError(errno.EBUSY, "Device or resource busy")
        rename(source, target)

    monkeypatch.setattr(os, "rename", rename_unless_mounted)
    for source in (SAMPLE_TRAIN, SAMPLE_TEST):
        preprocess(source, out)
        preprocess(source, tmp_path / "plain")
        for file in (tmp_path / "plain").iterdir():
            assert (out / file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("OUT.TSV", "\t")])
def test_predictions_as_a_table_are_inert_and_can_be_scored(ansptr, tmp_path, name, separator):
    rows = [
        ("=1+1", '=HYPERLINK("x") When did it open?', "The café opened in 1914.", "1914"),
        ("b", "@ What was the growth rate?", "Growth in the third quarter was -2.4%, the worst.", "-2.4%"),
        ("'=c", "What is the flag?", "The flag is --force, as the manual says.", "--force"),
    ]
    assert ansptr("predict", write_squad(tmp_path / "in.json", rows), name).code == 0
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file, delimiter=separator))
    assert [row["id"] for row in table] == ["'=1+1", "b", "''=c"]
    assert [row["question"][:2] for row in table] == ["'=", "'@", "Wh"]
    assert [row["answer"] for row in table] == ["1914", "-2.4%", "'--force"]
    assert (table[0]["start"], table[0]["end"]) == ("19", "23")
    assert ansptr("evaluate", "in.json", name).json == {"exact_match": 100, "f1": 100}
    assert "written as .json, .csv or .tsv" in ansptr("predict", "in.json", "out.xlsx").error


def test_a_files_name_does_not_drive_the_terminal(ansptr, tmp_path):
    name = "\x1b]0;owned\x07\x9b2J.json"
    write_squad(tmp_path / name, [("a", "Who?", "Ann did.", "Ann"), ("b", "Who?", "Ann did.", "Bo")])
    for outcome in (ansptr("preprocess", name, "tokens"), ansptr("preprocess", f"no{name}", "tokens")):
        assert "owned" in outcome.err
        assert not {"\x1b", "\x07", "\x9b"} & set(outcome.err)


@pytest.mark.parametrize("options", [{}, {"options": ["paid", "open"]}], ids=["span", "choice"])
def test_a_bundle_lists_no_rare_word_or_long_number_and_says_what_it_holds(ansptr, options):
    def row(n, who):
        context = f"The invoice of {who} for card 4111111111111111 was paid on day {n}. {who} was told."
        return {
            "question": f"What is the state of {who}'s invoice?",
            "context": context,
            "answer": "paid",
        } | options

    Path("rows.json").write_text(json.dumps([row(n, f"Quenby{'abcdefghijkl'[n // 2]}") for n in range(24)]))
    model = ("--model", "qa-lstm", *TINY[2:]) if options else TINY
    assert ansptr("run", "rows.json", "--out", "m", *model).code == 0
    outcome = ansptr("bundle", "m", "upload")
    assert "the bundle holds a list of" in outcome.err
    assert ("1 right answers" in outcome.err) == bool(options)
    stored = b"".join(filter(None, contents(Path("upload/model")).values())).lower()
    assert b'"invoice"' in stored
    assert b"quenby" not in stored
    assert b"4111111111111111" not in stored


def test_a_folder_that_may_not_be_read_is_neither_empty_nor_missing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.chmod(0o755)
    (closed := Path("closed")).mkdir()
    (closed / "notes.txt").write_text("Mine.")
    closed.chmod(0)
    user = os.geteuid()
    os.seteuid(user or 65534)  # root may read anything
    try:
        with pytest.raises(PermissionError):
            check_replaceable(closed, ModelManifest)
        with pytest.raises(InputError, match=r"notes\.txt: Permission denied"):
            Library([closed / "notes.txt"], {})
    finally:
        os.seteuid(user)
        closed.chmod(0o700)
