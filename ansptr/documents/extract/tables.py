"""A table's rows as "column: value", so that each can be read alone."""

import re
from collections.abc import Sequence

from ansptr.documents.extract.builder import Builder, Pieces, before, plain, tidy

Row = Sequence[Pieces]  # a merged cell is the same list in each place that it covers

MAX_NAME = 100  # characters of a column's name, which every row repeats
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\W{0,2}\d[\d\W]*")  # a year can name a column


def add_table(builder: Builder, rows: Sequence[Row], header_rows: int = 0, group: int = 0) -> None:
    """With no `header_rows` marked, the first is the header if it looks like one."""
    group = group or builder.group()
    columns: list[str] = []
    header = rows[:header_rows] if header_rows < len(rows) else []
    if any(len(name) > MAX_NAME for name in _names(header)):
        header = []
    columns = _names(header)
    may_be_header = not header
    for index in range(len(header), len(rows)):
        cells = _filled(rows[index])
        if may_be_header and len(cells) > 1:  # a title may stand above the header
            may_be_header = False
            if index + 1 < len(rows) and _is_header(cells):
                columns = _names([rows[index]])
                continue
        if len(cells) == 2 and not any(columns) and len(name := plain(cells[0][1])) <= MAX_NAME:
            label, value = cells[0][1], cells[1][1]
            builder.add("row", [*label, before(" " if name[-1] in ":?" else ": ", value[0]), *value], group)
        elif any(plain(cell) != "".join(columns[at : at + 1]) for at, cell in cells):  # not the header again
            is_title = len(cells) == 1 and len(rows[index]) > 1 and rows[index][0] is rows[index][-1]
            builder.add("row", _labelled([] if is_title else columns, cells), group)


def _filled(row: Row) -> list[tuple[int, Pieces]]:
    cells = ((at, tidy(cell)) for at, cell in enumerate(row) if not at or cell is not row[at - 1])
    return [(at, cell) for at, cell in cells if cell]


def _is_header(cells: list[tuple[int, Pieces]]) -> bool:
    """Two unmarked columns are as likely to be names and values, and read well that way in either case."""
    names = [plain(cell) for _, cell in cells]
    return len(names) > 2 and not any(
        len(name) > MAX_NAME or name.endswith(":") or _NUMBER.fullmatch(name) for name in names
    )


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
