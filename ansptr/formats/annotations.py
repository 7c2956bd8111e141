"""What annotation tools export: Label Studio, doccano and Haystack."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.example import Example
from ansptr.formats.records import ALIASES, Record, fields_of, text_of, unpack_cell

_DOCCANO_SPANS = ("label", "labels", "entities")
_DOCCANO_KEYS = ("start_offset", "end_offset", "label")


def is_label_studio(records: list[Record]) -> bool:
    return isinstance(records[0].fields.get("data"), dict) and not records[0].has("question")


def label_studio_records(tasks: list[Record]) -> Iterator[Record]:
    for number, (_, task) in enumerate(tasks, start=1):
        try:
            regions = [
                {"labels": []} | result["value"]
                for annotation in task.get("annotations") or task.get("completions") or []
                if not annotation.get("was_cancelled")
                for result in annotation.get("result") or []
                if result.get("type") == "labels"
            ]
            data = {k: v for k, v in fields_of(task["data"]).items() if not k.startswith("answer")}
        except AttributeError, KeyError, TypeError:
            raise InputError(f"task {number} is not laid out as a Label Studio task") from None
        yield Record(f"task {number}", {"id": task.get("id")} | data | {"answer": regions})


def is_flat_label_studio(records: list[Record]) -> bool:
    """JSON-MIN and CSV have a row for each annotation, and the project names the regions' column."""
    annotations = (record for record in records if "annotation_id" in record.fields)
    return any(record.has("context") and _regions(record) for record in annotations)


def flat_label_studio_records(annotations: list[Record]) -> Iterator[Record]:
    for record in annotations:
        cancelled = text_of(record, ["was_cancelled"]).lower() == "true"
        yield Record(record.place, record.fields | {"answers": [] if cancelled else _regions(record)})


def _regions(record: Record) -> list[Any]:
    cells = (unpack_cell(c) if isinstance(c, str) and c[:2] == "[{" else c for c in record.fields.values())
    listed = (item for cell in cells if isinstance(cell, list) for item in cell)
    return [item for item in listed if {"start", "labels"} <= fields_of(item).keys()]


def is_doccano(records: list[Record]) -> bool:
    return any(not record.has("answer") and _spans(record) for record in records)


def doccano_records(documents: list[Record]) -> Iterator[Record]:
    """A span's label is its question, unless the document has a question of its own."""
    for number, document in enumerate(documents, start=1):
        own = text_of(document, ALIASES["question"])
        answers: dict[str, list[Any]] = defaultdict(list, {own: []} if own else {})
        for start, end, label in _spans(document):
            answers[own or label].append({"start": start, "end": end, "labels": [label]})
        key = text_of(document, ALIASES["id"]) or number
        context = document.first((*ALIASES["context"], "data"))
        for n, (question, regions) in enumerate(answers.items(), start=1):
            fields = {"question": question, "context": context, "answer": regions}
            yield Record(document.place, fields | {"id": key if own else f"{key}-{n}"})


def _spans(document: Record) -> list[list[Any]]:
    if not isinstance(listed := document.first(_DOCCANO_SPANS), list):
        return []
    spans = ([*map(span.get, _DOCCANO_KEYS)] if isinstance(span, dict) else span for span in listed)
    return [span for span in spans if isinstance(span, list) and [*map(type, span)] == [int, int, str]]


def merge_annotations(records: list[Record], examples: list[Example]) -> list[Example]:
    """One question for all its annotations. Haystack gives a question one id in every document."""
    merged: dict[object, list[Example]] = defaultdict(list)
    documents: dict[object, Any] = {}
    for position, (record, example) in enumerate(zip(records, examples, strict=True)):
        is_export = "annotation_id" in record.fields or "document_id" in record.fields
        key = (example.id, example.question, example.context) if is_export else position
        merged[key].append(example)
        documents[key] = record.fields.get("document_id")
    uses = Counter(same[0].id for same in merged.values())
    questions = []
    for same_key, (first, *others) in merged.items():
        if others:
            answers = tuple(answer for example in (first, *others) for answer in example.answers)
            impossible = not answers and any(example.impossible for example in (first, *others))
            first = replace(first, answers=answers, impossible=impossible)
        if uses[first.id] > 1 and documents[same_key] not in (None, ""):
            first = replace(first, id=f"{first.id}-{documents[same_key]}")
        questions.append(first)
    return questions
