"""A row's loose fields, and the names that people give them."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, NamedTuple

from ansptr.errors import InputError
from ansptr.formats.example import Example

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
_CONTENT = (*ALIASES["question"], *ALIASES["context"], *ALIASES["answer"])
_NUMPY_ARRAY = re.compile(r"array\((\[.*?\])(?:,\s*dtype=\w+)?\)", re.DOTALL)


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]

    def first(self, names: Sequence[str]) -> Any:
        for name in names:
            if name in self.fields:
                return self.fields[name]
        return None

    def has(self, field: str) -> bool:
        return not self.fields.keys().isdisjoint(ALIASES[field])

    def is_blank(self) -> bool:
        """A numbered row that was never filled in, or a note under a table."""
        cells = (self.fields.get(name) for name in _CONTENT)
        filled = any(cell.strip() if isinstance(cell, str) else cell not in (None, []) for cell in cells)
        return not filled and (self.has("question") or not self.fields)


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


@lru_cache(maxsize=100)
def column_names(header: tuple[object, ...]) -> tuple[str, ...]:
    """Each `field_name`, with those spelt out whose meaning depends on the others."""
    names = [field_name(str(name)) for name in header]
    meant = {} if "b" in names else {"a": "answer", "c": "context"}  # beside B, they are options
    if len(names) > 1:
        meant["q"] = "question"
    if "context" in names and "answer_start" in names:  # Haystack
        meant["text"] = "answer"
    meant = {name: field for name, field in meant.items() if set(names).isdisjoint(ALIASES[field])}
    return tuple(meant.get(name, name) for name in names)


def fields_of(value: Any) -> dict[str, Any]:
    return {field_name(str(k)): v for k, v in value.items()} if isinstance(value, dict) else {}


def names_in(records: Iterable[Record]) -> set[str]:
    return set().union(*(record.fields for record in records))


def text_of(record: Record, names: Sequence[str]) -> str:
    return as_text(record.first(names), f"{names[0]} at {record.place}").strip()


def unpack_cell(cell: str) -> Any:
    """pandas and Label Studio write a list or a dictionary into one cell."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell, strict=False)
    try:
        return ast.literal_eval(_NUMPY_ARRAY.sub(r"\1", cell.strip()))
    except ValueError, TypeError, SyntaxError, RecursionError, MemoryError:
        return cell


def choice_example(record: Record, number: int, file_name: str) -> Example:
    """A choice question, as yet without candidates or answers."""
    if not record.has("question"):
        raise InputError(f"{record.place}: has no 'question' field")
    return Example(
        text_of(record, ALIASES["id"]) or str(number),
        text_of(record, ALIASES["question"]),
        text_of(record, STORY_NAMES),
        article=str(record.fields.get("title") or ""),
        where=f"{file_name} {record.place}",
    )


def as_text(value: Any, name: str) -> str:
    if type(value) is str:
        return value
    if isinstance(value, dict | list):
        raise InputError(f"the {name} should be text")
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # one blank turns a column of pandas' whole numbers into floats
    return "" if value is None else str(value)
