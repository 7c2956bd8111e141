"""From a format's loose fields to `Example`s: the names and answer layouts that people use."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example, Gold

# Where a file has several of a field's names, the first here wins.
ALIASES = {
    "id": ("id", "question_id", "qid"),
    "question": ("question", "questions", "question_text", "query"),
    "context": ("context", "contexts", "passage", "paragraph", "text"),
    "answer": ("answers", "answer", "answer_text"),
    "start": ("answer_start", "start"),
    "impossible": ("is_impossible",),
    "title": ("title",),
}


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]


@lru_cache(maxsize=1000)
def field_name(name: str) -> str:
    """`Answer Start` and `answerStart` are both `answer_start`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def fields_of(value: Any) -> dict[str, Any]:
    return {field_name(str(k)): v for k, v in value.items()} if isinstance(value, dict) else {}


def build_dataset(records: Iterable[Record], file_name: str, version_2: bool) -> Dataset:
    examples: list[Example] = []
    listed_none = []
    for place, fields in records:
        found = {key: fields[n] for key, names in ALIASES.items() for n in names[::-1] if n in fields}
        try:
            examples.append(_example(found, len(examples) + 1, f"{file_name} {place}"))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if not examples[-1].answers and _says_no_answer(found, version_2):
            listed_none.append(len(examples) - 1)
    # With no answers anywhere, it is a file of questions to predict, not of unanswerable ones.
    if any(example.answers for example in examples):
        for i in listed_none:
            examples[i] = replace(examples[i], impossible=True)
    return Dataset(examples, version_2 or any(example.impossible for example in examples))


def _says_no_answer(found: dict[str, Any], version_2: bool) -> bool:
    """SQuAD 2.0 has an empty list, and Hugging Face's copy of it has `{"text": []}`."""
    answer = found.get("answer")
    return (version_2 and answer == []) or fields_of(answer).get("text") == []


def _example(found: dict[str, Any], number: int, where: str) -> Example:
    for needed in ("question", "context"):
        if needed not in found:
            raise InputError(f"has no {needed!r} field")
    question, context = _text(found["question"], "question"), _text(found["context"], "context")
    impossible = str(found.get("impossible")).strip().lower() in ("true", "1", "yes")
    answers = () if impossible else tuple(_golds(found.get("answer"), found.get("start"), context))
    key = _text(found.get("id"), "id").strip() or str(number)
    return Example(key, question, context, answers, impossible, str(found.get("title") or ""), where)


def _golds(answer: Any, start: Any, context: str) -> list[Gold]:
    if isinstance(answer, dict):
        inner = fields_of(answer)
        start = inner.get("answer_start", inner.get("start"))
        if "text" in inner:
            answer = inner["text"]
        elif isinstance(start, int) and isinstance(inner.get("end"), int):
            answer = context[start : inner["end"]]
        else:
            raise InputError("an answer has no 'text' field")
    if isinstance(answer, list):
        starts = (start if isinstance(start, list) else []) + [None] * len(answer)
        if any(isinstance(item, list) for item in answer):
            raise InputError("the answers should be a flat list")
        return [g for item, at in zip(answer, starts, strict=False) for g in _golds(item, at, context)]
    text = _text(answer, "answer")
    offset = re.fullmatch(r"\s*(\d{1,9})(?:[.,]0+)?\s*", str(start))
    return [Gold(text, int(offset[1]) if offset else None)] if text.strip() else []


def _text(value: Any, name: str) -> str:
    if isinstance(value, dict | list):
        raise InputError(f"the {name} should be text")
    return "" if value is None or value != value else str(value)  # pandas writes NaN for a blank
