"""Right answers, from the layouts that people and programs give them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.example import Gold
from ansptr.formats.records import ALIASES, Record, as_text, fields_of, unpack_cell

NUMBERED_ANSWER = re.compile(r"ans(wer)?(_?\d+|_[a-z])")
_PACKED = re.compile(r"\s*(\[\s*)?\{.*?['\"](text|start|answer_start)['\"]\s*:", re.DOTALL | re.IGNORECASE)
_PACKED_LIST = re.compile(r"\s*\[\s*['\"\]]")
_OFFSET = re.compile(r"\s*(\d{1,9})(?:[.,]0+)?\s*")


def unpack_answer(record: Record, names: Sequence[str]) -> Any:
    answer = record.first(names)
    if not isinstance(answer, str):
        return answer
    is_packed = _PACKED.match(answer) or ("answers" in record.fields and _PACKED_LIST.match(answer))
    return unpack_cell(answer) if is_packed else answer


def has_offsets(records: Iterable[Record]) -> bool:
    for record in records:
        answer = unpack_answer(record, ALIASES["answer"])
        fields = record.fields | fields_of(answer[0] if isinstance(answer, list) and answer else answer)
        starts = (fields.get(name) for name in ALIASES["start"])
        if any(isinstance(start, list) or _offset(start) is not None for start in starts):
            return True
    return False


def golds(answer: Any, start: Any, context: str) -> list[Gold]:
    if isinstance(answer, dict):
        inner = fields_of(answer)
        start = inner.get("answer_start", inner.get("start"))
        first, end = _offset(start), _offset(inner.get("end"))
        if "labels" in inner and first is not None and end is not None:
            answer, start = _region(context, first, end, as_text(inner.get("text"), "answer"))
        elif "text" in inner:
            answer = inner["text"]
        elif first is not None and end is not None:
            answer = context[first:end]
        else:
            raise InputError("an answer has no 'text' field")
    if isinstance(answer, list):
        starts = (start if isinstance(start, list) else []) + [None] * len(answer)
        if any(isinstance(item, list) for item in answer):
            raise InputError("the answers should be a flat list")
        return [g for item, at in zip(answer, starts, strict=False) for g in golds(item, at, context)]
    text = as_text(answer, "answer")
    return [Gold(text, _offset(start))] if text.strip() else []


def _offset(value: Any) -> int | None:
    if type(value) is int and 0 <= value < 10**9:
        return value
    return int(match[1]) if (match := _OFFSET.fullmatch(str(value))) else None


def _region(context: str, start: int, end: int, text: str) -> Gold:
    """What was selected in a browser, whose offsets count UTF-16 units, or characters in some releases."""
    units = context[:end].encode("utf-16le", "surrogatepass")
    first, last = (len(units[: 2 * at].decode("utf-16le", "replace")) for at in (start, end))
    readings = [Gold(context[first:last], first), Gold(context[start:end], start)]
    if not text:
        return min(readings, key=lambda gold: _ragged_edges(gold, context))
    # Label Studio spells a line break in `text` as a backslash and an n.
    fitting = (gold for gold in readings if text in (gold.text, re.sub(r"[\r\n]", r"\\n", gold.text)))
    return next(fitting, Gold(text if text in context else text.replace("\\n", "\n"), first))


def _ragged_edges(gold: Gold, context: str) -> int:
    edges = gold.start or 0, (gold.start or 0) + len(gold.text)
    inside_words = sum(0 < at < len(context) and context[at - 1 : at + 1].isalnum() for at in edges)
    return inside_words + (gold.text != gold.text.strip())
