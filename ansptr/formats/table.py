"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.faq import ANSWER_NAMES
from ansptr.formats.options import LIST_NAMES, option_columns
from ansptr.formats.pairs import CANDIDATE_NAMES, LABEL_NAMES
from ansptr.formats.records import ALIASES, Record, field_name, unpack_cell

_DELIMITERS = ",\t;|"
_ROWS_ABOVE_HEADER = 50
_FENCE = "```"  # closes a table that was copied from a chat or a README
_CONTENT = {*ALIASES["question"], *ALIASES["context"], *ALIASES["answer"]}
_KNOWN = {name for names in ALIASES.values() for name in names}
_CHOICE_NAMES = {*ANSWER_NAMES, *LIST_NAMES, *CANDIDATE_NAMES, *LABEL_NAMES}


def table_records(text: str) -> Iterator[Record]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    delimiter, header_row, header = _find_header(text)
    used = _KNOWN
    if not set(header) & set(ALIASES["context"]):  # a span file ignores these columns
        used = used | _CHOICE_NAMES | set(option_columns(tuple(header)).values())
    repeated = [name for name in used if header.count(name) > 1]
    if repeated:
        raise InputError(f"has two columns named {repeated[0]!r}; rename one")
    for number, row in enumerate(_rows(text, delimiter), start=1):
        if number <= header_row or _names(row) == header or row == [_FENCE]:
            continue
        if any(cell.strip() for cell in row[len(header) :]):
            fix = f"put quotes around text that holds {delimiter!r}"
            raise InputError(f"row {number} has more cells than the header; {fix}")
        cells: dict[str, Any] = dict.fromkeys(header, "") | dict(zip(header, row, strict=False))
        if not any(cells[name].strip() for name in cells.keys() & _CONTENT):
            continue  # a numbered row that was never filled in, or a note under the table
        for name in cells.keys() & ALIASES["answer"]:
            cells[name] = _unpack(cells[name], name)
        yield Record(f"row {number}", cells)


def _find_header(text: str) -> tuple[str, int, list[str]]:
    headers = []
    for delimiter in _DELIMITERS:
        rows = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter)
        for number, row in enumerate(islice(rows, _ROWS_ABOVE_HEADER), start=1):
            names = _names(row)
            if set(names) & set(ALIASES["question"]):
                if set(names) & set(ALIASES["context"]):
                    return delimiter, number, names
                headers.append((delimiter, number, names))
    if not headers:
        first_line = text.lstrip()[:60].splitlines()[0]
        raise InputError(f"not a known format, and no header row names 'question'; it starts {first_line!r}")
    return max(headers, key=_likeness_to_header)


def _likeness_to_header(found: tuple[str, int, list[str]]) -> tuple[int, int, bool, bool]:
    """A title may say "Questions" too. In a table of one column, a comma is just text."""
    delimiter, _, names = found
    known = len(set(names) & (_KNOWN | _CHOICE_NAMES)) + len(option_columns(tuple(names)))
    return known, len(names), "question" in names, delimiter == "\t"


def _names(row: list[str]) -> list[str]:
    return [field_name(cell) if len(cell) < 100 else "?" for cell in row]


def _rows(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        source = io.StringIO(text, newline="")
        rows.extend(csv.reader(source, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"))
    except csv.Error as error:
        if delimiter == "\t":  # programs write TSV without quoting, so a quote there is just text
            return list(csv.reader(io.StringIO(text, newline=""), "excel-tab", quoting=csv.QUOTE_NONE))
        raise InputError(f"row {len(rows) + 1} has a stray quote, or the file is cut off ({error})") from None
    return rows


def _unpack(cell: str, column: str) -> Any:
    structured = r"\s*(\[\s*)?\{\s*['\"]" if column != "answers" else r"\s*[\[{]\s*['\"{\]]"
    return unpack_cell(cell) if re.match(structured, cell) else cell
