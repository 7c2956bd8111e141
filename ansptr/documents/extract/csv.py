"""CSV and TSV. A row's number, as a spreadsheet shows it, is its line."""

import csv
import io
from collections import Counter
from itertools import islice

from ansptr.documents.extract.builder import Builder, piece
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.tables import add_table
from ansptr.errors import InputError
from ansptr.formats.example import Dataset
from ansptr.formats.faq import faq_rows, is_faq, left_out
from ansptr.formats.layouts import dataset_of
from ansptr.formats.table import DELIMITERS, csv_rows, find_header, records_under
from ansptr.progress import some_of


def read(text: str) -> Document:
    builder = Builder()
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    if text.startswith("sep="):  # a hint for Excel
        text = text[5:]
    add_sheet(builder, csv_rows(text, max(DELIMITERS, key=lambda delimiter: _fit(text, delimiter))))
    return builder.document()


def add_sheet(builder: Builder, rows: list[list[str]]) -> None:
    if faq := _as_faq(rows):
        for example, answer in faq_rows(faq):
            line = int(example.where.rpartition(" ")[2])
            builder.add_answer(example.question, piece(answer.replace("\r\n", "\n"), line))
        if blank := [place.strip() for place in left_out(faq)]:
            builder.notes.append(f"the question or the answer is blank in {some_of(blank, 3)}")
        return
    numbered = enumerate(rows, start=1)
    filled = ([[piece(cell, number)] for cell in row] for number, row in numbered if any(row))
    add_table(builder, filled, expects_header=True)


def _as_faq(rows: list[list[str]]) -> Dataset | None:
    """A table is an FAQ here if it is one to `ansptr run`."""
    header = find_header(rows)
    try:
        dataset = header and dataset_of(records_under(header, rows), "", None)
    except InputError:
        return None
    return dataset if dataset and is_faq(dataset) else None


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """How many rows it cuts into the same number of cells. csv.Sniffer fails on a title above the header."""
    rows = islice(csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter), 100)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
