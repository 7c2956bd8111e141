"""Flat rows, as Hugging Face's data sets have them: a JSON list, or JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.records import Record, fields_of


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False)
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
    rows = fields_of(document).get("data", document)
    for number, row in enumerate(rows if isinstance(rows, list) else [rows], start=1):
        yield Record(f"row {number}", fields_of(row))


def line_records(text: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            yield Record(f"line {number}", fields_of(parse_json(line, number)))
