"""Excel workbooks: the tables of questions on their sheets."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from ansptr.errors import InputError
from ansptr.formats.cells import shown
from ansptr.formats.plain import check_size
from ansptr.formats.records import Record
from ansptr.formats.table import find_header, records_under
from ansptr.progress import log, printable

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})""")
_HELD_OUT = re.compile(r"\b(test(ing)?|dev|val(id(ation)?)?|eval(uation)?)\b")


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_OFFICE))


def workbook_records(content: bytes, file_name: str) -> Iterator[Record]:
    """From the sheet that is most like a table of questions, and every other with the same fields."""
    sheets = read_sheets(content)
    if not (headers := {name: header for name, rows in sheets.items() if (header := find_header(rows))}):
        raise InputError("no sheet has a header row that names 'question'")
    best = max(headers.values(), key=lambda header: header.likeness())
    chosen = [name for name, header in headers.items() if header.fields == best.fields]
    titles = [name.lower().replace("_", " ") for name in chosen]
    if len(chosen) > 1 and any("train" in title for title in titles) and any(map(_HELD_OUT.search, titles)):
        raise InputError("has sheets for training and for testing; save each in a file of its own")
    for name in sheets:
        if name in chosen:
            yield from records_under(headers[name], sheets[name], f"sheet {name!r} row")
        elif any(map(any, sheets[name])):
            log.warning(
                "%s: skipped the sheet %r, which lacks the columns of %r",
                printable(file_name),
                name,
                chosen[0],
            )


def read_sheets(content: bytes) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    if content.startswith(_OLD_OFFICE):
        raise InputError("is an old .xls file, or has a password; save it as .xlsx without one")
    try:
        archive = ZipFile(io.BytesIO(content))
        check_size(sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
            return {s.title: _rows(s, archive) for s in book.worksheets if s.sheet_state == "visible"}
    except InputError:
        raise
    except Exception:  # a damaged workbook can fail anywhere inside openpyxl
        raise InputError("is not an .xlsx workbook, or is damaged") from None


def _rows(sheet: Any, archive: ZipFile) -> list[list[str]]:
    from openpyxl.utils import column_index_from_string

    sheet.reset_dimensions()  # the stated size is often wrong
    rows = [[shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]
    # A passage may be merged down beside its questions. Streaming does not report merged cells.
    for letters, top, bottom in _MERGED.findall(archive.read(sheet._worksheet_path)):
        column, merged = column_index_from_string(letters.decode()), rows[int(top) - 1 : int(bottom)]
        for row in filter(any, merged):
            row += [""] * (column - len(row))
            row[column - 1] = "".join(merged[0][column - 1 : column])
    return rows
