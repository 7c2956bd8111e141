import csv
import gzip
import io
import json

import pytest

from ansptr import InputError
from ansptr.formats import plain
from ansptr.formats.read import read_dataset

ROWS = [
    ("q1", "Who said it?", '"Go," said the pilot;\nshe went.', "the pilot"),
    ("q2", "Who said it?", "The café's cook said it, twice.", "cook"),
]
NAMES = ("id", "question", "context", "answer")


def table(delimiter=",", header=NAMES, above=(), between=(), end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(
        [*above, header, ROWS[0], *between, ROWS[1]]
    )
    return text.getvalue()


def hugging_face():
    return [
        {"id": i, "question": q, "context": c, "answers": {"text": [a], "answer_start": [c.index(a)]}}
        for i, q, c, a in ROWS
    ]


def squad():
    qas = [{"id": i, "question": q, "answers": [{"text": a}]} for i, q, _, a in ROWS]
    return [{"paragraphs": [{"context": row[2], "qas": [qa]} for row, qa in zip(ROWS, qas, strict=True)]}]


def label_studio():
    def annotation(text, context, cancelled):
        value = {"start": context.index(text), "end": context.index(text) + len(text), "labels": ["Answer"]}
        return {"was_cancelled": cancelled, "result": [{"type": "labels", "value": value | {"text": text}}]}

    return [
        {
            "id": i,
            "data": {"question": q, "text": c},
            "annotations": [annotation("said", c, True), annotation(a, c, False)],
        }
        for i, q, c, a in ROWS
    ]


SAVED = {
    "squad": json.dumps({"version": "1.1", "data": squad()}),
    "squad without a wrapper": json.dumps(squad(), indent=2),
    "rows": json.dumps(hugging_face()),
    "rows under data": json.dumps({"data": hugging_face()}),
    "rows with capitals": json.dumps([dict(zip(map(str.upper, NAMES), row, strict=True)) for row in ROWS]),
    "lines": "\ufeff" + "\r\n\r\n".join(map(json.dumps, hugging_face())),
    "lines ending in CR": "\r".join(map(json.dumps, hugging_face())),
    "label studio": json.dumps(label_studio()),
    "lines in a fence": "```jsonl\n" + "\n".join(map(json.dumps, hugging_face())) + "\n```\n",
    "csv": table(),
    "tsv": table("\t"),
    "excel": "\ufeff" + table(";", end="\r\n"),
    "sep line": "sep=;\n" + table(";"),
    "header case": table(header=(" ID", "Question ", "CONTEXT", "Answer Text")),
    "title and blank rows": table(above=[["Our questions, with context"], []], between=[[], [""] * 4]),
    "unfilled rows": table() + "q3,,,\nChecked in May\n",
    "Q, C and A": table(header=("id", "Q", "C", "A")),
    "windows": table().encode("cp1252"),
    "unicode text": table("\t").encode("utf-16"),
    "gzipped": gzip.compress(table().encode()),
    "squad, an article a line": "\n".join(
        map(json.dumps, [{"paragraphs": [p]} for p in squad()[0]["paragraphs"]])
    ),
    "simpletransformers": json.dumps(squad()[0]["paragraphs"]),
    "header repeated": table(between=[NAMES]),
}


def read(tmp_path, content):
    path = tmp_path / "questions.data"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_dataset(path)


@pytest.mark.parametrize("saved", SAVED)
def test_every_format_gives_the_same_examples(tmp_path, saved):
    dataset = read(tmp_path, SAVED[saved])
    assert [(e.id, e.question, e.context, *(a.text for a in e.answers)) for e in dataset.examples] == ROWS
    assert not dataset.abstains


def test_ids_and_answers_are_optional(tmp_path):
    examples = read(tmp_path, "question,context\nWhy?,Because.\n\nHow?,So.\n").examples
    assert [(e.id, e.answers, e.impossible) for e in examples] == [("1", (), False), ("2", (), False)]


def test_a_blank_id_does_not_clash_with_a_given_one(tmp_path):
    examples = read(tmp_path, "id,question,context\n2,Why?,So.\n,How?,So.\n,Who?,Bo.\n").examples
    assert [example.id for example in examples] == ["2", "row 3", "3"]


def test_quotes_in_a_program_written_tsv_are_text(tmp_path):
    [example] = read(tmp_path, 'question\tcontext\nWho?\t"Go" said he\n').examples
    assert example.context == '"Go" said he'


def test_answers_that_pandas_wrote_into_one_cell(tmp_path):
    cell = "{'text': array(['b', 'b c'], dtype=object), 'answer_start': array([2, 2], dtype=int32)}"
    [example] = read(tmp_path, f'question,context,answers\nWhat?,a b c,"{cell}"\n').examples
    assert example.answers == (("b", 2), ("b c", 2))


def test_an_empty_answer_list_is_impossible_only_beside_real_answers(tmp_path):
    unanswered = {
        "id": "q3",
        "question": "Why?",
        "context": "So.",
        "answers": {"text": [], "answer_start": []},
    }
    assert not read(tmp_path, json.dumps([unanswered])).abstains
    dataset = read(tmp_path, json.dumps([*hugging_face(), unanswered]))
    assert dataset.abstains
    assert [e.impossible for e in dataset.examples] == [False, False, True]


@pytest.mark.parametrize(
    ("version", "answers", "abstains"),
    [("2024-05", [], False), ("2.1", [], False), (2, [{"text": "So"}], False), ("v2.0", [], True)],
)
def test_only_squad_2s_version_turns_on_abstaining(tmp_path, version, answers, abstains):
    paragraph = {"context": "So.", "qas": [{"question": "Why?", "answers": answers}]}
    document = {"version": version, "data": [{"paragraphs": [paragraph]}]}
    assert read(tmp_path, json.dumps(document)).abstains == abstains


@pytest.mark.parametrize(
    ("saved", "context", "original"),
    [
        ("12.5", "It costs 12.50 now.", "12.50"),
        ("1928.0", "Built in 1928.", "1928"),
        ("7", "Agent 007 left.", "007"),
        ("-1250", "Down to -1,250 feet.", "-1,250"),
        ("2.40%", "It grew 2.4%.", "2.4%"),
        ("7", "Agent 007 left at 7.", "7"),
        ("7", "It weighs 17.0 or 7.5.", "7"),
        ("03-Jun-24", "Due on June 3rd, 2024.", "June 3rd, 2024"),
        ("6/3/2024", "Due on 3 June 2024.", "3 June 2024"),
        ("6/3/2024", "From 6 March 2024 to 3 June 2024.", "6/3/2024"),
        ("03.06.2024", "Due on 2024-06-03.", "2024-06-03"),
        ("45446", "Due on 3 June 2024.", "3 June 2024"),
        ("Rene\u0301", "Ren\u00e9 left.", "Ren\u00e9"),
        ("29-Feb", "Due on 29 February.", "29 February"),
        ("Jun-28", "Built in June 1928.", "June 1928"),
        ("2024-06-03 00:00:00", "Due on 03/06/2024.", "03/06/2024"),
        ("2024-06-03", "Due on 13 June 2024 or 3 June 1924.", "2024-06-03"),
    ],
)
def test_a_rewritten_number_or_date_is_spelt_as_its_context_has_it(tmp_path, saved, context, original):
    [example] = read(tmp_path, f'question,context,answer\nWhat?,"{context}",{saved}\n').examples
    assert example.answers == ((original, None),)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (SAVED["squad"][:-20], "cut off"),
        (SAVED["lines"][:-9], "line 3"),
        (table()[:55], "cut off"),
        ("[" * 100_000, "nested too deeply"),
        ('{"data": []}', "no questions"),
        ('{"q1": "an answer"}', "no 'question' field"),
        ('[{"question": "Why?", "context": ["a"]}]', "row 1: the context should be text"),
        ('{"data": [{"paragraphs": [{"context": "a"}]}]}', r"data\[0\].paragraphs\[0\].qas"),
        ("ask,body\nWhy?,So.", "no header row names"),
        ("question,context\nWhy?,So, there.", "row 2 has more cells"),
        ("question,context,Question\na,b,c", "two columns named 'question'"),
        (table(between=[ROWS[0]]), "duplicate question ids: q1"),
        (bytes(range(256)), "is not text"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"questions.data: .*{cause}") as refusal:
        read(tmp_path, content)
    assert "\n" not in str(refusal.value)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(plain.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        read_dataset(tmp_path / "huge.json")
