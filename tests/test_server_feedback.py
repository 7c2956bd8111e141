import csv
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from server_process import CANAL

from ansptr.errors import InputError
from ansptr.formats.read import read_dataset
from ansptr.server.feedback import Feedback

AWKWARD = (
    '=SUM(A1) is "wrong", 🎉\r\nso use -x or\0@home, at -2.4%. It gives {"text": "a"} and \'+1\' or 12.50.'
)
ANSWERS = ("=SUM(A1)", '"wrong", 🎉', "-x", "@home", "-2.4%", '{"text": "a"}', "'+1'", "12.5", "\nso use ")


@pytest.mark.parametrize("name", ["marks.jsonl", "marks.csv"])
def test_rows_are_read_back_with_their_answers_in_place(tmp_path, name):
    path = tmp_path / name
    for answer in ANSWERS * 2:  # a second server goes on with the file, and a row is added once
        Feedback(path, []).add("=What\nis it?", AWKWARD, AWKWARD.index(answer), answer, "@caf\udce9.txt")
    dataset = read_dataset(path)
    assert dataset.task == "span"
    for example, answer in zip(dataset.examples, ANSWERS, strict=True):
        [gold] = example.answers
        assert gold.text == {"12.5": "12.50"}.get(answer, answer.strip())
        assert example.context.startswith(gold.text, gold.start)
        assert example.question.lstrip("'") == "=What is it?"
    assert path.stat().st_mode & 0o077 == 0


TEXT = st.text(st.sampled_from("ab 1.,;'\"=-[{}]`\\\n\r\t\0\x85\u2028\ufeffé🎉"), max_size=12)


@given(st.sampled_from(["marks.jsonl", "marks.csv"]), TEXT, TEXT, TEXT)
def test_any_selection_is_read_back(tmp_path_factory, name, before, words, after):
    assume(any(map(str.isalpha, words)))
    feedback = Feedback(tmp_path_factory.mktemp("marks") / name, [])
    feedback.add("What?", before + words + after, len(before), words)
    [example] = read_dataset(feedback.path).examples
    [gold] = example.answers
    assert gold.text == re.sub("[\0\r]", " ", words).strip()
    assert example.context.startswith(gold.text, gold.start)


def test_no_cell_of_a_table_is_a_formula(tmp_path):
    feedback = Feedback(tmp_path / "marks.csv", [])
    for answer in ("=SUM(A1)", "-x", "@home"):
        feedback.add("+A1?", AWKWARD, AWKWARD.index(answer), answer, "=a.txt")
    with feedback.path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert len(cells) == 24
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_a_long_text_is_cut_to_whole_sentences_and_threads_lose_no_row(tmp_path):
    feedback, text = Feedback(tmp_path / "marks.jsonl", []), f"{CANAL} " * 500
    start = text.index("82 km", 9000)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: feedback.add(f"How long is {number}?", text, start, "82 km"), range(12)))
    examples = read_dataset(feedback.path).examples
    assert len(examples) == 12
    context, [gold] = examples[0].context, examples[0].answers
    assert 1000 < len(context) < 1300
    assert context.startswith(("The canal", "It is"))
    assert context.endswith(".")
    assert context.startswith("82 km", gold.start)
    with pytest.raises(InputError, match="not at that place"):
        feedback.add("How long?", text, start, "99 km")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("mine.csv", "question,context,answer,answer_start\n", "not a feedback file"),
        ("mine.jsonl", '{"question": "a", "context": "b", "answer": "b"}\n', "not a feedback file"),
        ("mine.json", "{}", "must end in"),
        ("docs/marks.csv", "", "would be served"),
        ("named.csv", "", "would replace the input"),
    ],
)
def test_other_files_are_left_alone(tmp_path, name, content, cause):
    (tmp_path / "docs").mkdir()
    (path := tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        Feedback(path, [tmp_path / "docs", tmp_path / "named.csv"])
    assert path.read_text() == content


def test_a_file_that_was_replaced_meanwhile_is_left_alone(tmp_path):
    feedback = Feedback(tmp_path / "marks.jsonl", [])
    feedback.path.write_text("my notes")
    with pytest.raises(InputError, match="not a feedback file"):
        feedback.add("When?", CANAL, 0, "The canal")
    assert feedback.path.read_text() == "my notes"
