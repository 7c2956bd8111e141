"""Questions whose answers are spans of a context."""

from dataclasses import replace
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.annotations import merge_annotations
from ansptr.formats.example import Dataset, Example
from ansptr.formats.golds import NUMBERED_ANSWER, golds, unpack_answer
from ansptr.formats.records import ALIASES, Record, as_text, fields_of, located, names_in, text_of
from ansptr.formats.respell import respell


def span_dataset(records: list[Record], file_name: str, version_2: bool = False) -> Dataset:
    names = names_in(records)
    numbered = sorted(filter(NUMBERED_ANSWER.fullmatch, names))
    answers = [unpack_answer(record, ALIASES["answer"]) for record in records]
    examples = []
    for number, (record, answer) in enumerate(zip(records, answers, strict=True), start=1):
        with located(record.place):
            examples.append(_example(record, answer, numbered, number, file_name))
    # With no answers anywhere, it is a file of questions to predict, not of unanswerable ones.
    if any(example.answers for example in examples):
        for i, answer in enumerate(answers):
            if not examples[i].answers and _says_no_answer(answer, version_2):
                examples[i] = replace(examples[i], impossible=True)
    if names & {"annotation_id", "document_id"}:
        examples = merge_annotations(records, examples)
    # Version 2 may be only the second edition of someone's own set.
    is_squad_2 = version_2 and ("is_impossible" in names or not all(e.answers for e in examples))
    return Dataset(examples, is_squad_2 or any(example.impossible for example in examples))


def _says_no_answer(answer: Any, version_2: bool) -> bool:
    """SQuAD 2.0 has an empty list, and Hugging Face's copy of it has `{"text": []}`."""
    return (version_2 and answer == []) or fields_of(answer).get("text") == []


def _example(record: Record, answer: Any, numbered: list[str], number: int, file_name: str) -> Example:
    for needed in ("question", "context"):
        if not record.has(needed):
            raise InputError(f"has no {needed!r} field")
    question = as_text(record.first(ALIASES["question"]), "question")
    context = as_text(record.first(ALIASES["context"]), "context")
    impossible = str(record.fields.get("is_impossible")).strip().lower() in ("true", "1", "1.0", "yes")
    given = [] if impossible else golds(answer, record.first(ALIASES["start"]), context)
    if numbered and not impossible:
        others = golds([record.fields.get(name) for name in numbered], None, context)
        given += [other for other in others if other.text in context or not given]
    return Example(
        text_of(record, ALIASES["id"]) or str(number),
        question,
        context,
        tuple(respell(gold, context) for gold in given),
        impossible or (not given and _is_not_given(record, answer)),
        str(record.fields.get("title") or ""),
        f"{file_name} {record.place}",
    )


def _is_not_given(record: Record, answer: Any) -> bool:
    """Haystack's mark for a question that its document does not answer."""
    marked = [record.fields, *map(fields_of, answer if isinstance(answer, list) else [])]
    return any(fields.get("answer_category") == "NOT_GIVEN" for fields in marked)
