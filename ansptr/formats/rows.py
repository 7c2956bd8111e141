"""Rows as Python objects: those that a caller holds, and those parsed from JSON or JSON Lines."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.plain import decode
from ansptr.formats.records import Record, column_names, fields_of

_MISSING = ("NAType", "NaTType")  # pandas' own blanks


def row_records(rows: Any) -> Iterator[Record]:
    """One record for each dict of an iterable, or for each row of a pandas DataFrame."""
    if hasattr(rows, "iloc") and hasattr(rows, "columns"):
        names = list(rows.columns)
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"has two columns named {repeated[0]!r}; rename one")
        has_ids = rows.index.name is not None and rows.index.name not in names
        values = rows.itertuples(index=has_ids, name=None)
        names = [rows.index.name, *names] if has_ids else names
        rows = (dict(zip(names, row, strict=True)) for row in values)
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"expected a path, a list of dicts or a DataFrame, not {type(rows).__name__}")
    for number, row in enumerate(rows, start=1):
        yield _record(f"row {number}", _as_json(row))


def _as_json(value: Any) -> Any:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Mapping):
        return {key: _as_json(item) for key, item in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's arrays and numbers
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, bytes):
        return decode(value)
    if type(value).__name__ in _MISSING or value != value:
        return None
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _record(place: str, row: Any) -> Record:
    if not isinstance(row, dict):
        raise InputError(f"{place}: expected named fields such as 'question', not {type(row).__name__}")
    return Record(place, dict(zip(column_names(tuple(row)), row.values(), strict=True)))


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"not valid JSON, or cut off: {error.msg} ({place})") from None
    except RecursionError:
        raise InputError("JSON nested too deeply: the limit is several hundred levels") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def is_json_lines(text: str) -> bool:
    first, _, rest = text.lstrip().partition("\n")
    return first.rstrip().endswith("}") and first.startswith("{") and rest.lstrip().startswith("{")


def list_records(document: Any) -> Iterator[Record]:
    rows = data if isinstance(data := fields_of(document).get("data"), list) else document
    for number, row in enumerate(rows if isinstance(rows, list) else [rows], start=1):
        yield _record(f"row {number}", row)


def line_records(text: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            yield _record(f"line {number}", parse_json(line, number))
