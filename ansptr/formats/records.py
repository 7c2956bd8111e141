"""From a format's loose fields to `Example`s: the names and answer layouts that people use."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example, Gold

# Where a file has several of a field's names, the first here wins.
ALIASES = {
    "id": ("id", "question_id", "qid"),
    "question": ("question", "questions", "question_text", "query", "qtext"),
    "context": ("context", "contexts", "passage", "paragraph", "text"),
    "answer": ("answers", "answer", "answer_text"),
    "start": ("answer_start", "start"),
    "impossible": ("is_impossible",),
    "title": ("title",),
}
STORY_NAMES = (*ALIASES["context"], "story", "article")  # a choice question's context
_NUMPY_ARRAY = re.compile(r"array\((\[.*?\])(?:,\s*dtype=\w+)?\)", re.DOTALL)


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]

    def first(self, names: Sequence[str]) -> Any:
        return next((self.fields[name] for name in names if name in self.fields), None)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where, in any complaint from inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


@lru_cache(maxsize=1000)
def field_name(name: str) -> str:
    """`Answer Start` and `answerStart` are both `answer_start`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def fields_of(value: Any) -> dict[str, Any]:
    return {field_name(str(k)): v for k, v in value.items()} if isinstance(value, dict) else {}


def names_in(records: Iterable[Record]) -> set[str]:
    return {name for record in records for name in record.fields}


def text_of(record: Record, names: Sequence[str]) -> str:
    return as_text(record.first(names), f"{names[0]} at {record.place}").strip()


def has_offsets(records: Iterable[Record]) -> bool:
    for record in records:
        answer = record.first(ALIASES["answer"])
        first = answer[0] if isinstance(answer, list) and answer else answer
        fields = record.fields | fields_of(first)
        if any(fields.get(name) not in (None, "") for name in ALIASES["start"]):
            return True
    return False


def unpack_cell(cell: str) -> Any:
    """pandas and Label Studio write a list or a dictionary into one cell."""
    try:
        return ast.literal_eval(_NUMPY_ARRAY.sub(r"\1", cell.strip()))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return cell


def choice_example(record: Record, number: int, file_name: str) -> Example:
    """A choice question, as yet without candidates or answers."""
    if not (question := text_of(record, ALIASES["question"])):
        lack = "no 'question' field" if record.first(ALIASES["question"]) is None else "a blank question"
        raise InputError(f"{record.place}: has {lack}")
    return Example(
        text_of(record, ALIASES["id"]) or str(number),
        question,
        text_of(record, STORY_NAMES),
        article=str(record.fields.get("title") or ""),
        where=f"{file_name} {record.place}",
    )


def build_dataset(records: Iterable[Record], file_name: str, version_2: bool) -> Dataset:
    examples: list[Example] = []
    listed_none = []
    for place, fields in records:
        found = {key: fields[n] for key, names in ALIASES.items() for n in names[::-1] if n in fields}
        with located(place):
            examples.append(_example(found, len(examples) + 1, f"{file_name} {place}"))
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
    question, context = as_text(found["question"], "question"), as_text(found["context"], "context")
    impossible = str(found.get("impossible")).strip().lower() in ("true", "1", "yes")
    answers = () if impossible else tuple(golds(found.get("answer"), found.get("start"), context))
    key = as_text(found.get("id"), "id").strip() or str(number)
    return Example(key, question, context, answers, impossible, str(found.get("title") or ""), where)


def golds(answer: Any, start: Any, context: str) -> list[Gold]:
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
        return [g for item, at in zip(answer, starts, strict=False) for g in golds(item, at, context)]
    text = as_text(answer, "answer")
    offset = re.fullmatch(r"\s*(\d{1,9})(?:[.,]0+)?\s*", str(start))
    return [Gold(text, int(offset[1]) if offset else None)] if text.strip() else []


def as_text(value: Any, name: str) -> str:
    if isinstance(value, dict | list):
        raise InputError(f"the {name} should be text")
    return "" if value is None or value != value else str(value)  # pandas writes NaN for a blank
