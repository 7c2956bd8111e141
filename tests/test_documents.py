import io
import json
import re
import shlex
import shutil
from dataclasses import replace

import pytest
from conftest import ROOT
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.image import imread

from ansptr import Documents, InputError, Reader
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
        ("Where does the ferry leave from?", "Pier 7", "travel.html", 7, None, "The ferry leaves from"),
        ("How much is the monthly rent?", "950 euros", "lease.pdf", None, 2, "The monthly rent is"),
    ],
)
def test_each_kind_of_file_is_found_and_placed(folder, compact, question, text, name, line, page, sentence):
    [found] = Documents.load(folder, reader=compact).ask(question)
    assert (found.text, found.source, found.line, found.page) == (text, str(folder / name), line, page)
    assert found.sentence.startswith(sentence)


def test_json_has_offsets_into_the_file_and_skipped_files_are_named(ansptr, folder):
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 cut")
    (folder / "old.zip").write_bytes(b"PK")
    (folder / "blank.md").write_text("\n")
    outcome = ansptr("ask", "When was the boiler installed?", "--json", "docs", "--top-k", 3, "docs/notes.MD")
    best, second, _ = outcome.json
    assert best["text"] == NOTES[best["start"] : best["end"]] == "1998"
    assert best["score"] > 0.5 > second["score"]
    assert best["headings"] == ["Notes 😀"]
    assert "broken.pdf: is not a PDF" in outcome.err
    assert "blank.md: has no" in outcome.err
    assert "Skipped 2 files that are not documents (.zip, .jpg)" in outcome.err
    assert "photo" not in outcome.err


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


def test_a_batch_gives_what_single_questions_give(folder, compact):
    documents = Documents.load(folder, reader=compact)
    questions = [example.question for example in read_dataset(SAMPLE_TRAIN).examples[::12]]
    together = [(found.source, found.start) for (found,) in documents.ask_batch(questions)]
    assert documents.ask_batch(["", questions[0]])[0] == []
    assert together == [(found.source, found.start) for (found,) in map(documents.ask, questions)]


def test_texts_come_back_with_their_metadata_and_can_be_filtered_by_it():
    texts = ["The hall opens at 9 am.", "The hall opens at 11 am.", "", "The pool is heated."]
    metadata = [
        {"town": "Leeds", "year": 2020},
        {"town": "York", "tags": ["new", "big"]},
        {},
        {"town": "Hull"},
    ]
    documents = Documents.from_texts(texts, metadata, reader="starter")

    def ask(**where):
        return [(f.text, f.metadata) for f in documents.ask("When does the hall open?", where=where)]

    assert ask(town="York") == ask(tags="big") == ask(town=["York", "Hull"]) == [("11 am", metadata[1])]
    assert ask(town="Leeds", year=2020) == ask(source="<text 0>") == [("9 am", metadata[0])]
    assert ask(town="Leeds", year=1) == ask(owner=None) == []
    assert documents.skipped == {"<text 2>": "has no text"}
    assert documents.text("<text 3>") == texts[3]
    with pytest.raises(InputError, match="one dict for each"):
        Documents.from_texts(texts, metadata[:2])


def test_only_indexed_documents_are_listed_and_shown(folder, compact, tmp_path):
    (tmp_path / "private.txt").write_text("Not for you.")
    documents = Documents.load([folder / "notes.MD", str(folder / "more")], reader=compact)
    assert {each.source for each in documents.sources()} == {
        str(path) for path in (folder / "notes.MD", *(folder / "more").iterdir())
    }
    assert documents.text(folder / "notes.MD").startswith("Notes 😀\n\nThe cellar is damp. The boiler")
    for other in (folder / "travel.html", tmp_path / "private.txt", folder / "more/../../private.txt"):
        with pytest.raises(InputError, match="not among"):
            documents.text(other)


def test_as_many_passages_are_read_as_were_asked_for(compact):
    texts = ["The toll is 3 pounds.", *(f"Item {number} is grey." for number in range(1200))]
    documents = Documents.from_texts(texts, reader=compact)
    found = documents.ask("How much is the toll?", 10**30, passages=160)
    assert len({each.source for each in found}) > 100
    assert len(documents.search("How much is the toll?", 160)) == 160
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    assert found[:3] == documents.ask("How much is the toll?", 3, passages=160)


def test_a_huge_top_k_gives_what_there_is(ansptr, folder):
    huge = "9" * 30
    assert (
        1
        < len(ansptr("ask", "When?", folder / "notes.MD", "--json", "--top-k", huge, "--passages", huge).json)
        < 30
    )


def test_scores_of_a_reader_without_negatives_do_not_choose_the_passage(starter):
    """Such a reader is certain of the only word of a passage, whatever the question."""
    source = replace(starter.source, decoding=starter.source.decoding._replace(has_null=False))
    texts = ["1911", "The tower was built in 1874, or in 1875 by some accounts.", "The tower"]
    [found] = Documents.from_texts(texts, reader=Reader(source)).ask("When was the tower built?")
    assert found.source == "<text 1>"


def test_the_picture_replaces_only_one_of_ours(ansptr, folder, tmp_path):
    command = "ask", "When was the boiler installed?", folder / "notes.MD", "--explain", "photo.png"
    (tmp_path / "photo.png").write_bytes(b"\x89PNG mine")
    assert "--overwrite" in ansptr(*command).error
    assert (tmp_path / "photo.png").read_bytes() == b"\x89PNG mine"
    assert ansptr(*command, "--overwrite").code == ansptr(*command).code == 0
    assert "would replace the input" in ansptr(*command, "photo.png", "--overwrite").error


def test_no_name_or_text_drives_the_terminal(ansptr, tmp_path):
    (folder := tmp_path / "odd").mkdir()
    (folder / "a\x1b[2J\x9b\udcff\r.md").write_text(
        "# A\x9b2J\u202e\n\nTo pay:\n\n```\npay\x1b[2J\x07\rnow\n```" + " " * 100
    )
    (folder / "b\x1b]0;x\x07\n.txt").write_text("")
    (folder / "c.\x1b[2J").write_text("")
    (tmp_path / "questions.txt").write_text("How do I pay?\x1b[2J" + " " * 100)
    for words in (["How do I pay?"], ["How do I pay?", "--json"], ["--questions", "questions.txt"]):
        outcome = ansptr("ask", *words, folder)
        assert "now" in outcome.out
        assert (outcome.out + outcome.err).replace("\n", "").isprintable()
        assert outcome.err.count("Skipped") == 2


def test_a_file_of_questions_is_answered_and_scored(ansptr, folder, tmp_path):
    (tmp_path / "plain.txt").write_text("When was the boiler installed?\n\nHow much is the monthly rent?\n")
    rows = map(json.loads, ansptr("ask", "--questions", "plain.txt", folder, "--json").out.splitlines())
    assert [row["answers"][0]["text"] for row in rows] == ["1998", "950 euros"]
    (tmp_path / "key.csv").write_text(
        "Question,Answer\nWhen was the boiler installed?,1998\nHow much is the monthly rent?,two pages\n"
        "Where does the ferry leave from?,Dover\nWho won the 1966 World Cup?,\n"
    )
    *rows, last = map(json.loads, ansptr("ask", "--questions", "key.csv", folder, "--json").out.splitlines())
    assert [row["verdict"] for row in rows] == ["right", "reading failed", "search failed", "rightly unsure"]
    assert last["summary"]["answerable"] == 3
    assert (
        "Right: 1 of 3. Search failed on 1, and reading on 1."
        in ansptr("ask", "--questions", "key.csv", folder).out
    )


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
    assert [command.split()[0] for command in commands] == ["run", "predict", "evaluate"]
    for command in commands:
        outcome = ansptr(*shlex.split(command))
        assert outcome.code == 0, outcome.err
    assert "Calibration error" in (tmp_path / "report.html").read_text()
