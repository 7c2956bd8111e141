"""A table's rows as "column: value", so that each can be read alone."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from ansptr.documents.extract.builder import Builder, Pieces, before, plain, tidy

Row = Sequence[Pieces]  # a merged cell is the same list in each place that it covers

MAX_NAME = 100  # characters of a column's name, which every row repeats
MAX_SPAN = 50  # rows or columns of one merged cell
_OPENING_ROWS = 50  # which tell what kind of table it is
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\W{0,2}\d[\d\W]*")  # a year can name a column


def add_table(
    builder: Builder, table: Iterable[Row], header_rows: int = 0, group: int = 0, expects_header: bool = False
) -> None:
    """With no `header_rows` marked, the first full row is the header if it looks like one."""
    group = group or builder.group()
    rest = iter(table)
    rows = list(islice(rest, _OPENING_ROWS))
    if len(rows) < _OPENING_ROWS and _are_steps(rows):
        for number, row in enumerate(rows, start=1):
            builder.add("item", _filled(row)[1][1], group, f"{number}.")
        return
    header = range(header_rows) if 0 < header_rows < len(rows) else _find_header(rows, expects_header)
    names = _names(rows[header.start : header.stop])
    if any(len(name) > MAX_NAME for name in names):
        header, names = range(0), []
    for index, row in enumerate(chain(rows, rest)):
        if index in header:
            continue
        cells, columns = _filled(row), names if index >= header.stop else []
        if len(cells) == 2 and not any(columns) and len(name := plain(cells[0][1])) <= MAX_NAME:
            label, value = cells[0][1], cells[1][1]
            builder.add("row", [*label, before(" " if name[-1] in ":?" else ": ", value[0]), *value], group)
        elif any(plain(cell) != "".join(columns[at : at + 1]) for at, cell in cells):  # not the header again
            is_title = len(cells) == 1 and len(row) > 1 and row[0] is row[-1]
            builder.add("row", _labelled([] if is_title else columns, cells), group)


def _are_steps(rows: Sequence[Row]) -> bool:
    numbered = enumerate(map(_filled, rows), start=1)
    return all(
        len(cells) == 2 and plain(cells[0][1]).rstrip(".") == str(number) for number, cells in numbered
    )


def _filled(row: Row) -> list[tuple[int, Pieces]]:
    own = [(at, cell) for at, cell in enumerate(row) if not at or cell is not row[at - 1]]
    return [(at, shown) for at, cell in own if (shown := tidy(cell))]


def _find_header(rows: Sequence[Row], expected: bool) -> range:
    """Two unmarked columns are as likely to be names and values, and read well that way in either case."""
    opening = [[plain(cell) for _, cell in _filled(row)] for row in rows]
    width = max(map(len, opening), default=0)
    for index, names in enumerate(opening[:-1]):
        if len(names) >= max(2, min(width - 1, 0.7 * width)):  # a title may stand above it
            if width <= 2 - expected or _is_data(names):
                break
            below = opening[index + 1]  # names over groups of columns stand above those of the columns
            is_group = len(below) > len(names) and bool(tidy(rows[index][0])) and not _is_data(below)
            is_group = is_group and any(map(_is_data, opening[index + 2 : index + 3]))
            return range(index + is_group, index + is_group + 1)
    return range(0)


def _is_data(cells: list[str]) -> bool:
    return any(cell.endswith(":") or _NUMBER.fullmatch(cell) for cell in cells)


def _names(header: Sequence[Row]) -> list[str]:
    columns = range(max(map(len, header), default=0))
    parts = ([plain(row[at]) for row in header if at < len(row)] for at in columns)
    return [" ".join(dict.fromkeys(filter(None, names))).removesuffix(":") for names in parts]


def _labelled(columns: list[str], cells: list[tuple[int, Pieces]]) -> Pieces:
    pieces: Pieces = []
    for at, cell in cells:
        label = "; " * bool(pieces) + (f"{columns[at]}: " if at < len(columns) and columns[at] else "")
        pieces += [before(label, cell[0]), *cell] if label else cell
    return pieces
