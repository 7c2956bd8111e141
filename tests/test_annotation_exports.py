import json
from pathlib import Path

import pytest

from ansptr.formats.read import read_dataset

EXPORTS = Path(__file__).with_name("exports")
LEASE = {"1": {"01/02/2024"}, "2": {"300 km/h"}, "3": {"the managing\ndirector"}, "4": {"Paris"}}
EXPECTED = {
    "label-studio.json": LEASE,
    "label-studio.csv": LEASE,
    "label-studio-min.json": LEASE,
    "label-studio-offsets.json": {"1": {"1820"}, "2": {"1820"}},
    "haystack.csv": {"11": {"1820"}, "12": {"the canal company"}},
    "haystack-shared-id.json": {"11-7": {"1820"}, "11-8": {"1851"}},
    "haystack-not-given.json": {"11": {"1820"}, "12": set()},
    "doccano.jsonl": {"1-1": {"1820"}, "1-2": {"the canal company"}, "2-1": {"1851"}},
    "simpletransformers.json": {"1": {"1820"}, "2": {"the canal company"}},
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(*lines):
        (tmp_path / "export.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return read_dataset(tmp_path / "export.jsonl").examples

    return write_and_read


@pytest.mark.parametrize("name", EXPECTED)
def test_every_answer_is_kept_at_its_place(name):
    examples = read_dataset(EXPORTS / name).examples
    assert {e.id: {answer.text for answer in e.answers} for e in examples} == EXPECTED[name]
    assert all(e.context.startswith(*answer) for e in examples for answer in e.answers)
    assert [e.impossible for e in examples] == [not e.answers for e in examples]


@pytest.mark.parametrize("text", [{}, {"text": "1820"}])
@pytest.mark.parametrize("start", [12, 14], ids=["characters", "UTF-16 units"])
def test_offsets_after_emoji_may_count_either_way(read, start, text):
    region = {"start": start, "end": start + 4, "labels": ["Answer"]} | text
    [example] = read({"question": "When?", "text": "🎉🎉 Built in 1820 by hand.", "answer": [region]})
    assert example.answers == (("1820", 12),)


def test_a_backslash_in_the_passage_is_not_a_line_break(read):
    region = {"start": 3, "end": 9, "labels": ["Answer"], "text": r"C:\new"}
    [example] = read({"question": "Where?", "text": r"In C:\new.", "answer": [region]})
    assert example.answers == ((r"C:\new", 3),)


def test_each_annotator_adds_an_answer_unless_they_cancelled(read):
    def row(number, start, end, cancelled):
        task = {"id": 5, "question": "Who?", "text": "Bo met Ida Lind.", "annotation_id": number}
        return task | {"span": [{"start": start, "end": end, "labels": ["A"]}], "was_cancelled": cancelled}

    [example] = read(row(1, 0, 2, True), row(2, 7, 10, False), row(3, 7, 15, False))
    assert example.answers == (("Ida", 7), ("Ida Lind", 7))


def test_doccano_with_entities_or_with_a_question_of_its_own(read):
    entity = {"id": 1, "label": "Who?", "start_offset": 7, "end_offset": 10}
    [example] = read(
        {"id": 1, "text": "No."} | {"entities": []}, {"id": 2, "text": "Bo met Ida.", "entities": [entity]}
    )
    assert (example.id, example.question, example.answers) == ("2-1", "Who?", (("Ida", 7),))
    [example] = read({"id": 2, "data": "Bo met Ida.", "question": "Whom?", "label": [[7, 10, "ANSWER"]]})
    assert (example.id, example.question, example.answers) == ("2", "Whom?", (("Ida", 7),))


def test_mrqa_trains_on_the_detected_answer_and_scores_on_all(read):
    detected = [{"text": "Ida", "char_spans": [[12, 14]], "token_spans": [[3, 3]]}]
    question = {"qid": "a1", "question": "Whom?", "answers": ["Ms Lind", "Ida"], "detected_answers": detected}
    [example] = read({"header": {"dataset": "Ours"}}, {"context": "Ida Ray met Ida.", "qas": [question]})
    assert (example.id, example.answers) == ("a1", (("Ida", 12), ("Ms Lind", None)))
