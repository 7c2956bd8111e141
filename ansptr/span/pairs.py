"""Questions and their contexts, in the shapes in which programs hold them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.records import ALIASES, Record
from ansptr.formats.rows import row_records

Pair = tuple[str, str] | Mapping[str, Any]


def as_pairs(rows: Iterable[Pair]) -> Iterator[tuple[str, str]]:
    """Of (question, context) pairs, of rows with those fields, or of a DataFrame with those columns."""
    if hasattr(rows, "iloc") and hasattr(rows, "columns"):
        yield from map(_of_record, row_records(rows))
        return
    row: Any
    for row in rows:
        row = row._asdict() if {"question", "context"} <= set(getattr(row, "_fields", ())) else row
        if hasattr(row, "keys"):
            yield from map(_of_record, row_records([dict(row)]))
        elif isinstance(row, str | bytes | set) or not isinstance(row, Iterable) or len(row := [*row]) != 2:
            raise InputError(
                f"expected a list of (question, context) pairs or of dicts, but it holds {row!r:.60}"
            )
        else:
            question, context = row
            yield as_text(question), as_text(context)


def pipeline_pairs(rows: Sequence[Any], question: Any, context: Any) -> list[tuple[str, str]]:
    """The arguments that transformers' question-answering pipeline took."""
    if len(rows) == 2 and all(isinstance(text, str) for text in rows):
        question, context = rows
    elif rows:
        is_batch = len(rows) == 1 and not isinstance(rows[0], Mapping)
        return list(as_pairs(rows[0] if is_batch else rows))
    if question is None or context is None:
        raise InputError("give a question and a context")
    questions = [question] if isinstance(question, str) else list(question)
    contexts = [context] * len(questions) if isinstance(context, str) else list(context)
    if len(questions) != len(contexts):
        raise InputError(f"there are {len(questions)} questions, but {len(contexts)} contexts")
    return list(as_pairs(zip(questions, contexts, strict=True)))


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):  # a table's blank cell
        return ""
    raise TypeError(f"questions and contexts must be str, not {type(value).__name__}")


def _of_record(record: Record) -> tuple[str, str]:
    for field in ("question", "context"):
        if not record.has(field):
            raise InputError(f"a row has no {field!r} field, only {', '.join(record.fields)}")
    return as_text(record.first(ALIASES["question"])), as_text(record.first(ALIASES["context"]))
