"""Excel workbooks: each visible sheet is a table under its name."""

import re

from ansptr.documents.extract.archive import opened
from ansptr.documents.extract.builder import Builder, piece
from ansptr.documents.extract.csv import add_sheet
from ansptr.documents.extract.document import Document
from ansptr.formats.workbook import read_sheets


def read(content: bytes) -> Document:
    builder = Builder()
    with opened(content, "xlsx"):
        sheets = read_sheets(content)
    for name, rows in sheets.items():
        builder.close(0)
        if any(map(any, rows)) and not re.fullmatch(r"Sheet ?\d*", name):
            builder.heading(2, [piece(name)])
        add_sheet(builder, rows)
    return builder.document()
