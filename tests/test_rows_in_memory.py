import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansptr import InputError
from ansptr.formats.read import read_dataset

STORY = "Bo met Ida in 1928."
ROWS = {
    "offsets with a blank": [
        {"id": 1, "Question": "When?", "passage": STORY, "answer": 1928, "start": 14, "title": "Bo"},
        {"id": None, "Question": "Why?", "passage": STORY, "answer": None, "start": None, "title": None},
    ],
    "hugging face": [
        {"question": "Whom?", "context": STORY, "answers": {"text": ["Ida"], "answer_start": [7]}},
        {"question": "Why?", "context": STORY, "answers": {"text": [], "answer_start": []}},
    ],
    "options": [
        {"question": "Sky?", "choices": ["blue", "red"], "label": 0},
        {"question": "Sea?", "choices": ["tan", "green"], "label": None},
    ],
    "pairs": [{"question": "Sky?", "candidate": c, "label": c == "blue"} for c in ("blue", "red")],
    "nested": [{"context": STORY, "qas": [{"id": "a", "question": "Whom?", "answers": [{"text": "Ida"}]}]}],
}


def with_numpy(value):
    if isinstance(value, dict):
        return {key: with_numpy(item) for key, item in value.items()}
    return np.array(value) if isinstance(value, list) else np.array([value])[0]


HOLDERS = {
    "list": list,
    "iterator": iter,
    "numpy": lambda rows: map(with_numpy, rows),
    "frame": pd.DataFrame,
    "nullable frame": lambda rows: pd.DataFrame(rows).convert_dtypes(),
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("name", ROWS)
def test_rows_give_what_their_json_file_gives(tmp_path, name, holder):
    (tmp_path / "rows.json").write_text(json.dumps(ROWS[name]))
    assert read_dataset(HOLDERS[holder](ROWS[name])) == read_dataset(str(tmp_path / "rows.json"))


def test_a_frame_keeps_its_ids_and_whole_numbers():
    first = read_dataset(pd.DataFrame(ROWS["offsets with a blank"]).set_index("id")[::-1]).examples[1]
    assert (first.id, first.answers) == ("1", (("1928", 14),))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "expected a path, .* not NoneType"),
        (b"rows.json", "not bytes"),
        ({"question": "Why?"}, "not dict"),
        ([("Why?", "So.")], "row 1: expected named fields"),
        ([], "holds no questions"),
        (pd.DataFrame([["a", "b"]], columns=["question", "question"]), "two columns named 'question'"),
        ("no-such-file.csv", "no-such-file.csv: No such file"),
    ],
)
def test_a_wrong_source_is_named(source, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(source)


@pytest.mark.parametrize(("file_format", "cause"), [("mctest", "is for files"), ("sqad", "is not a format")])
def test_a_wrong_format_is_named(file_format, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(ROWS["pairs"], file_format)


FIELDS = """question context text answer answers start end id data qas paragraphs label labels options a b
annotation_id document_id annotations detected_answers answer1 answer2 article candidate"""
NAMES = st.sampled_from(FIELDS.split())
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 2, -1, 1.5, "", "A", "12.5", "Bo met Ida.", '[{"start": 1}]']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=4), min_size=1, max_size=2), st.booleans())
def test_any_rows_are_read_or_refused_in_one_line(rows, with_question):
    base = {"question": "Who?", "context": "Bo met Ida."} if with_question else {}
    try:
        examples = read_dataset([base | row for row in rows]).examples
    except InputError as refusal:
        assert "\n" not in str(refusal)  # noqa: PT017
    else:
        assert all(isinstance(text, str) for e in examples for text in (e.id, e.question, e.context))
