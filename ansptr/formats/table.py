"""Tables with a header row: CSV and TSV as spreadsheets save them, and a workbook's sheets."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ansptr.errors import InputError
from ansptr.formats.faq import ANSWER_NAMES
from ansptr.formats.options import LIST_NAMES, option_columns
from ansptr.formats.pairs import CANDIDATE_NAMES, LABEL_NAMES
from ansptr.formats.records import ALIASES, Record, column_names, field_name

DELIMITERS = "\t,;|"  # a tab wins a tie: in a table of one column, a comma is just text
_ROWS_ABOVE_HEADER = 50
_KNOWN = {name for names in ALIASES.values() for name in names}
_CHOICE_NAMES = {*ANSWER_NAMES, *LIST_NAMES, *CANDIDATE_NAMES, *LABEL_NAMES}


class Header(NamedTuple):
    row: int
    names: tuple[str, ...]

    @property
    def has_context(self) -> bool:
        return not set(self.names).isdisjoint(ALIASES["context"])

    @property
    def fields(self) -> tuple[bool, bool]:
        """Whether it has a context, and anything to answer with."""
        return self.has_context, bool(set(self.names) & _CHOICE_NAMES or option_columns(self.names))

    def likeness(self) -> tuple[bool, int, int, bool]:
        """How much it looks like a header, since a title may say "Questions" too."""
        known = len(set(self.names) & (_KNOWN | _CHOICE_NAMES)) + len(option_columns(self.names))
        return self.has_context, known, len(self.names), "question" in self.names


def find_header(rows: Iterable[list[str]]) -> Header | None:
    opening = enumerate(islice(rows, _ROWS_ABOVE_HEADER), start=1)
    headers = (Header(number, column_names(_names(row))) for number, row in opening)
    return max(
        (h for h in headers if set(h.names) & {*ALIASES["question"]}), key=Header.likeness, default=None
    )


def table_records(text: str) -> Iterator[Record]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    found = {
        d: find_header(csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=d)) for d in DELIMITERS
    }
    if not (headers := {delimiter: header for delimiter, header in found.items() if header}):
        first_line = text.lstrip()[:60].splitlines()[0]
        raise InputError(f"not a known format, and no header row names 'question'; it starts {first_line!r}")
    delimiter = max(headers, key=lambda d: headers[d].likeness())
    header, rows = headers[delimiter], csv_rows(text, delimiter)
    for number, row in enumerate(rows[header.row :], start=header.row + 1):
        if any(cell.strip() for cell in row[len(header.names) :]):
            fix = f"put quotes around text that holds {delimiter!r}"
            raise InputError(f"row {number} has more cells than the header; {fix}")
    return records_under(header, rows)


def records_under(header: Header, rows: list[list[str]], place: str = "row") -> Iterator[Record]:
    used = _KNOWN
    if not header.has_context:  # a span file ignores these columns
        used = used | _CHOICE_NAMES | set(option_columns(header.names).values())
    if repeated := [name for name in used if header.names.count(name) > 1]:
        raise InputError(f"has two columns named {repeated[0]!r}; rename one")
    heading = _names(rows[header.row - 1]) if header.row <= len(rows) else ()
    for number, row in enumerate(rows[header.row :], start=header.row + 1):
        if _names(row) != heading and row != ["```"]:  # the end of a table in a README
            cells = dict.fromkeys(header.names, "") | dict(zip(header.names, row, strict=False))
            yield Record(f"{place} {number}", cells)


def _names(row: list[str]) -> tuple[str, ...]:
    return tuple(field_name(cell) if len(cell) < 100 else "?" for cell in row)


def csv_rows(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        source = io.StringIO(text, newline="")
        rows.extend(csv.reader(source, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"))
    except csv.Error as error:
        if delimiter == "\t":  # programs write TSV without quoting, so a quote there is just text
            return list(csv.reader(io.StringIO(text, newline=""), "excel-tab", quoting=csv.QUOTE_NONE))
        raise InputError(f"row {len(rows) + 1} has a stray quote, or the file is cut off ({error})") from None
    return rows
