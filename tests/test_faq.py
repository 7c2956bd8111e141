"""FAQs and sentence vectors, with the real encoder, which is downloaded once, and without it."""

import csv
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from conftest import python, python_without_extras, with_package
from openpyxl import Workbook
from server_process import Server

from ansptr import Documents, Ranker
from ansptr.choice import sentence_encoder
from ansptr.choice.sentence_encoder import CHECKPOINT, SentenceEncoder
from ansptr.documents import vectors

LONG = (
    "Press Forgot it.\n\n1. Open the email.\n2. Follow its link.\n"
    + "The link works for an hour. " * 40
    + "Done."
)
FAQ = {
    "When does the course start?": "On 3 May.",
    "When does the course end?": "On 9 June.",
    "How do I turn on the alarm?": "Slide the switch up.",
    "How do I turn off the alarm?": "Slide the switch down.",
    "What does error 1080 mean?": "The filter is blocked.",
    "What does error 1090 mean?": "The door is open.",
    "How do I convert miles to kilometres?": "Multiply by 1.6.",
    "How do I convert kilometres to miles?": "Divide by 1.6.",
    "Do you teach C++?": "On Mondays.",
    "Do you teach C#?": "No longer.",
    "How do I reset my password?": LONG,
    "Where is my parcel?": "Use the tracking link.",
    "Which payment methods do you accept?": "Visa and PayPal.",
    "Is there parking?": "Yes.",
    "May I bring my dog?": "Yes.",
    "Are the rooms heated in winter?": "Yes.",
}
BY_WORDS = {
    "course start date": "When does the course start?",
    "course end date": "When does the course end?",
    "turn the alarm on": "How do I turn on the alarm?",
    "turn the alarm off": "How do I turn off the alarm?",
    "I get error 1080": "What does error 1080 mean?",
    "I get error 1090": "What does error 1090 mean?",
    "miles to kilometres": "How do I convert miles to kilometres?",
    "kilometres to miles": "How do I convert kilometres to miles?",
    "do you teach c#": "Do you teach C#?",
    "resett my pasword": "How do I reset my password?",
    "wher is my parcle": "Where is my parcel?",
    "can I pay with paypal": "Which payment methods do you accept?",
}
BY_MEANING = {
    "when do classes begin": "When does the course start?",
    "disable the alarm": "How do I turn off the alarm?",
    "track a package": "Where is my parcel?",
    "are pets allowed": "May I bring my dog?",
}
STRAYS = ["Who painted the Mona Lisa?", "What does error 3050 mean?"]


def write_faq(path, rows=None):
    with Path(path).open("w", newline="") as file:
        csv.writer(file).writerows([("question", "answer"), *(rows or FAQ.items())])
    return path


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    cache = tmp_path_factory.mktemp("encoder")
    online = with_package() | {"XDG_CACHE_HOME": str(cache), "HF_HUB_OFFLINE": "0"}
    outcome = python("-m", "ansptr", "ask", "Where?", write_faq(cache / "faq.csv"), cwd=cache, env=online)
    assert "First use" in outcome.err
    assert "without sentence vectors" not in outcome.err
    return cache


def use_cache(folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    sentence_encoder._default_encoder.cache_clear()
    yield folder / "ansptr"
    sentence_encoder._default_encoder.cache_clear()
    shutil.rmtree(folder / "ansptr" / "indexes", ignore_errors=True)


@pytest.fixture
def online(downloaded, monkeypatch):
    yield from use_cache(downloaded, monkeypatch)


@pytest.fixture
def offline(tmp_path, monkeypatch):
    yield from use_cache(tmp_path / "cache", monkeypatch)


@pytest.fixture
def encoded(monkeypatch):
    """Every text that the encoder reads."""
    texts, encode = [], SentenceEncoder.encode
    monkeypatch.setattr(
        SentenceEncoder, "encode", lambda self, new, *rest: texts.extend(new) or encode(self, new, *rest)
    )
    return texts


def test_a_vector_has_unit_length_and_does_not_depend_on_its_batch(online):
    texts = ["The cat sleeps.", "A kitten is napping.", "Interest rates rose. " * 500, "", "\ud800"]
    encoder = SentenceEncoder.load(CHECKPOINT)
    together = encoder.encode(texts)
    np.testing.assert_array_equal(together, [encoder.encode([text])[0] for text in texts])
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert together[0] @ together[1] > 0.5 > 0.2 > together[0] @ together[2]


@pytest.mark.parametrize("network", ["online", "offline"])
def test_twins_slips_and_rewordings_get_their_entry(network, request, tmp_path, caplog):
    request.getfixturevalue(network)
    faq = Documents.load(write_faq(tmp_path / "faq.csv"))
    asked = {stored: stored for stored in FAQ} | BY_WORDS | (BY_MEANING if network == "online" else {})
    found = {question: faq.ask(question)[0] for question in asked}
    assert {question: each.stored_question for question, each in found.items()} == asked
    assert all(each.text == FAQ[each.stored_question] for each in found.values())
    assert all(found[question].is_likely for question in FAQ | BY_WORDS)
    assert not any(faq.ask(question)[0].is_likely for question in STRAYS)
    assert caplog.text.count("without sentence vectors") == (network == "offline")


def test_ask_prints_the_whole_answer_or_no_match(online, ansptr):
    write_faq("faq.csv")
    assert ansptr("ask", "forgot password", "faq.csv").out.startswith(
        f"{LONG}\n    How do I reset my password?\n    faq.csv, line 12; confidence "
    )
    assert ansptr("ask", STRAYS[0], "faq.csv").out.startswith("No match was found.")
    assert ansptr("ask", STRAYS[0], "faq.csv", "--min-score", 0.3, "--json").json == []
    found = ansptr("ask", "when is the course", "faq.csv", "--top-k", 3, "--json").json
    assert {each["text"] for each in found[:2]} == {"On 3 May.", "On 9 June."}
    assert found[0]["score"] >= found[1]["score"] > 10 * found[2]["score"]


def test_a_workbook_beside_documents_and_a_quiz_that_is_no_faq(online, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    book = Workbook()
    for row in [
        ("Our FAQ",),
        (),
        ("Topic", "Q", "A"),
        ("", "Unanswered?", ""),
        *(("x", *e) for e in FAQ.items()),
    ]:
        book.active.append(row)
    book.save(folder / "faq.xlsx")
    (folder / "mill.md").write_text("The mill was built in 1820 by Martha Quill.")
    (folder / "quiz.csv").write_text("question,A,B,answer\nWhich bird hoots?,owl,wren,A\n")
    documents = Documents.load(folder)
    assert documents.skipped == {str(folder / "faq.xlsx"): "the question or the answer is blank in row 4"}
    [entry] = documents.ask("track a package")
    assert (entry.text, entry.line) == ("Use the tracking link.", 16)
    assert documents.text(entry.source)[entry.document_offset :].startswith(entry.text)
    for question, name in (("When was the mill built?", "mill.md"), ("Which bird hoots?", "quiz.csv")):
        [found] = documents.ask(question)
        assert (found.source, found.stored_question) == (str(folder / name), None)
    assert not documents.ask("track a package", where={"source": str(folder / "mill.md")})[0].stored_question


def test_a_large_faq_is_encoded_once_and_an_edit_is_followed(online, tmp_path, encoded):
    rows = [
        (f"Who has locker {n}?", f"Keeper number {n}. " + "Ask at the desk. " * 12) for n in range(100, 200)
    ]
    path = write_faq(tmp_path / "faq.csv", [*rows, ("What is the gate's code?", "Quillfeather")])
    Documents.load(path)
    encoded.clear()
    faq = Documents.load(path)
    assert faq.ask("whose is locker 157")[0].text.startswith("Keeper number 157.")
    write_faq(path, [*rows, ("What is the gate's code?", "Inkhorn")])
    assert faq.ask("gate code")[0].text == "Inkhorn"
    assert encoded == ["whose is locker 157?", "Inkhorn", "gate code?"]
    assert b"quillfeath" not in b"".join(p.read_bytes() for p in (online / "indexes").iterdir()).lower()


def test_run_stores_the_matcher_and_scores_only_what_it_can(online, ansptr, tmp_path):
    write_faq("faq.csv", [row for row in FAQ.items() if row[1] != "Yes."])
    outcome = ansptr("run", "faq.csv", "--out", "m")
    assert (outcome.code, outcome.out) == (0, "")
    assert "nothing to score" in outcome.err
    reworded = [(question, FAQ[stored]) for question, stored in BY_WORDS.items()]
    assert (
        ansptr("run", "faq.csv", "--test", write_faq("test.csv", reworded), "--out", "m").json["accuracy"]
        == 100
    )

    write_faq("faq.csv", [*FAQ.items(), *reworded])
    assert "--overwrite" in ansptr("run", "faq.csv", "--out", "m").error
    outcome = ansptr("run", "faq.csv", "--out", "m", "--overwrite")
    assert "on 13 wordings that were not stored" in outcome.err
    assert 70 < outcome.json["accuracy"] < 100  # nothing tells that "Is there parking?" gets a "Yes."

    ranker = Ranker.load(tmp_path / "m")
    [asked] = Documents.load("faq.csv").rank("track a package")
    assert ranker.rank("track a package")[0] == asked
    assert asked.text == "Use the tracking link."
    assert ranker.rank("when is the shop open", ["No longer.", "The shop opens at nine."])[0].position == 1
    assert not ranker.rank(STRAYS[0])[0].is_likely

    assert ansptr("bundle", "m", "upload").code == 0
    outcome = python_without_extras(tmp_path / "upload", "test.csv", "out.csv", cwd=tmp_path)
    assert outcome.code == 0, outcome.err
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["question"], row["answer"]) for row in csv.DictReader(file)] == reworded


def test_run_works_offline(offline, ansptr):
    write_faq("faq.csv")
    assert "without sentence vectors" in ansptr("run", "faq.csv", "--out", "m").err
    assert Ranker.load("m").rank("wher is my parcle")[0].text == "Use the tracking link."
    assert "without its sentence encoder" in ansptr("bundle", "m", "upload").error


def test_a_hub_that_never_answers_is_waited_for_once(offline, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        silent.settimeout(0.1)
        for is_first in (True, False):
            command = ("-m", "ansptr", "ask", "error 1090", write_faq(tmp_path / "faq.csv"))
            outcome = python(*command, cwd=tmp_path, env=with_package() | hub | {"no_proxy": "127.0.0.1"})
            assert outcome.out.startswith("The door is open.")
            if is_first:
                silent.accept()[0].close()
        with pytest.raises(TimeoutError):
            silent.accept()


def test_an_faq_is_served(online, tmp_path):
    with Server(write_faq(tmp_path / "faq.csv"), cwd=tmp_path) as server:
        [found] = server.call("/ask", {"question": "track a package"}).json
        [ranked] = server.call("/rank", {"question": "track a package", "top_k": 1}).json
    assert ranked.pop("position") == 11
    assert ranked == {key: found[key] for key in ("text", "score", "stored_question", "is_likely")}
    assert found["stored_question"] == "Where is my parcel?"


@pytest.fixture
def barns(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for number in range(vectors.FEWEST):
        (folder / f"barn{number}.md").write_text(f"Swallows nest in barn {number}. Its doctor is away.")
    (folder / "vet.md").write_text("Sick puppies are treated by the veterinarian on Tuesdays.")
    return folder


def stored_vectors(cache):
    [path] = (cache / "indexes").glob("*.sqlite")
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT count(*) FROM derived").fetchone()[0]


def test_vectors_find_other_words_and_go_with_their_file(online, barns, encoded):
    question = "When can an ill dog see a doctor?"
    Documents.load(barns)
    encoded.clear()
    documents = Documents.load(barns)
    assert documents.ask(question)[0].source.endswith("vet.md")
    assert encoded == [question]
    assert documents.ask(question, where={"source": str(barns / "barn1.md")})[0].source.endswith("barn1.md")
    (barns / "vet.md").unlink()
    assert "barn" in documents.ask(question)[0].source
    assert stored_vectors(online) == vectors.FEWEST


def test_few_passages_need_no_vectors_and_many_get_them_on_request(online, barns, ansptr, monkeypatch):
    monkeypatch.setattr(vectors, "MOST_UNASKED", 50)
    assert ansptr("ask", "Who treats puppies?", barns / "vet.md").code == 0
    assert ansptr("ask", "Who treats puppies?", barns).code == 0
    assert not sentence_encoder._default_encoder.cache_info().misses
    assert ansptr("index", "build", barns).code == 0
    assert "vet.md" in ansptr("ask", "When can an ill dog see a doctor?", barns).out
