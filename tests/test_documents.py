import io
import json
import re
import shlex
import shutil

import pytest
from conftest import ROOT
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.image import imread

from ansptr import Documents, InputError
from ansptr.formats.read import read_dataset
from ansptr.store.builtin import SAMPLE_TRAIN

NOTES = "# Notes 😀\r\n\r\nThe cellar is damp.\r\nThe boiler was installed in 1998. It is noisy.\r\n"
PAGE = """<html><head><style>p { color: red }</style>
<script>var text = "The ferry leaves at noon";</script></head>
<body><!-- a
comment --><h1>Travel</h1>
<p>Buses are rare.
   The ferry leaves
   from <b>Pier&nbsp;7</b>.</p></body></html>"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "docs"
    (folder / "more").mkdir(parents=True)
    for example in read_dataset(SAMPLE_TRAIN).examples:
        (folder / "more" / f"{example.article}.txt").write_text(example.context)
    (folder / "notes.MD").write_bytes(NOTES.encode("utf-8-sig"))
    (folder / "travel.html").write_text(PAGE)
    with rc_context({"pdf.fonttype": 42}), PdfPages(folder / "lease.pdf") as pdf:
        for text in ("This lease has two pages.", "The monthly rent is 950 euros."):
            figure = Figure()
            figure.text(0.1, 0.5, text)
            pdf.savefig(figure)
    return folder


@pytest.mark.parametrize(
    ("question", "text", "name", "line", "page", "sentence"),
    [
        ("When was the boiler installed?", "1998", "notes.MD", 4, None, "The boiler was installed in 1998."),
        ("Where does the ferry leave from?", "Pier\u00a07", "travel.html", 7, None, "The ferry leaves from"),
        ("How much is the monthly rent?", "950 euros", "lease.pdf", None, 2, "The monthly rent is"),
    ],
)
def test_each_kind_of_file_is_found_and_placed(folder, starter, question, text, name, line, page, sentence):
    [found] = Documents.load(folder, reader=starter).ask(question)
    assert (found.text, found.source, found.line, found.page) == (text, str(folder / name), line, page)
    assert found.sentence.startswith(sentence)


def test_json_has_offsets_into_the_file_and_skipped_files_are_named(ansptr, folder):
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 cut")
    (folder / "old.txt").write_bytes("café".encode("cp1252"))
    (folder / "blank.md").write_text("\n")
    outcome = ansptr("ask", "When was the boiler installed?", "--json", "docs", "--top-k", 3, "docs/notes.MD")
    best, second, _ = outcome.json
    assert best["text"] == NOTES[best["start"] : best["end"]] == "1998"
    assert best["score"] > 0.5 > second["score"]
    for reason in (
        "photo.jpg: is not a",
        "broken.pdf: is not a readable",
        "old.txt: is not UTF-8",
        "blank.md: has no",
    ):
        assert reason in outcome.err


def test_it_says_when_nothing_is_likely(ansptr, folder):
    question = "Who won the 1966 football World Cup?"
    assert ansptr("ask", question, folder).out.startswith("No likely answer")
    assert ansptr("ask", question, folder, "--json", "--min-score", 0.3).json == []


def test_text_on_standard_input_cannot_drive_the_terminal(ansptr, monkeypatch, tmp_path):
    text = "\x1b[2J The $\\frac$ fee is 40 dollars."
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    out = ansptr("ask", "How much is the fee?", "--explain", "why.png").out
    assert "fee is [40 dollars]." in out
    assert "\x1b" not in out
    assert imread(tmp_path / "why.png").std() > 0.05


def test_interactive_mode_answers_each_line(ansptr, folder, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin",
        io.StringIO(
            f"When was the boiler installed?\n\n{'why ' * 600}\nWho launched the two Voyager probes?"
        ),
    )
    outcome = ansptr("ask", "-i", folder, "--json")
    assert [json.loads(line)[0]["text"] for line in outcome.out.splitlines()] == ["1998", "NASA"]
    assert "over the limit" in outcome.err


def test_a_batch_gives_what_single_questions_give(folder, starter):
    documents = Documents.load(folder, reader=starter)
    questions = [example.question for example in read_dataset(SAMPLE_TRAIN).examples[::12]]
    together = [(found.source, found.start) for (found,) in documents.ask_batch(questions)]
    assert documents.ask_batch(["", questions[0]])[0] == []
    assert together == [(found.source, found.start) for (found,) in map(documents.ask, questions)]


def test_nothing_to_read_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no text to read"):
        Documents.load(tmp_path)
    with pytest.raises(InputError, match="absent: no such file"):
        Documents.load(tmp_path / "absent")


def test_the_tutorial_runs_as_written(ansptr, tmp_path):
    shutil.copytree(
        ROOT / "data", tmp_path / "data", ignore=lambda _, names: [n for n in names if "sample-" not in n]
    )
    commands = re.findall(r"^ansptr (.*)", (ROOT / "docs/own-data.md").read_text(), re.MULTILINE)
    assert len(commands) >= 4
    for command in commands:
        outcome = ansptr(*shlex.split(command))
        assert outcome.code == 0, outcome.err
    assert "Calibration error" in (tmp_path / "report.html").read_text()
