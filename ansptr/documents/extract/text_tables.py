"""Tables drawn in plain text: with bars, under a ruler of dashes, or only aligned."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ansptr.documents.extract.builder import Piece, Pieces, after, part
from ansptr.documents.extract.shapes import ITEM

Table = tuple[list[list[Pieces]], int]  # the rows, and how many of them are the header

_BORDER = re.compile(r"[-=+|: ─-╿]*")
_RULER = re.compile(r" *(?:==+|--+)(?: +(?:==+|--+))+")
_BETWEEN_BARS = re.compile(r"(?<=[|│])[^|│]*(?=[|│])")
_ALIGNED_CELL = re.compile(r"\S+(?: \S+)*")


def read_table(lines: Sequence[Piece]) -> Table | None:
    """`lines` keep their indent."""
    if len(lines) < 2:
        return None
    if all(line[0].lstrip()[0] in "|+│┌├└" for line in lines):
        return _barred(lines)
    ruler = next((line for line in lines[:2] if _RULER.fullmatch(line[0])), None)
    return _ruled(lines, ruler) if ruler and len(ruler[0]) < 500 else _aligned(lines)


def _barred(lines: Sequence[Piece]) -> Table | None:
    bands: list[list[list[Pieces]]] = [[]]
    for line in lines:
        if not _BORDER.fullmatch(line[0]):
            bands[-1].append([[part(line, *cell.span())] for cell in _BETWEEN_BARS.finditer(line[0])])
        elif bands[-1] and line[0].strip("| │"):
            bands.append([])
    bands = [band for band in bands if band]
    if not bands or not all(row for band in bands for row in band):
        return None
    if len(bands) > 2 or len(bands[0][0]) == 1:  # each row has a border, so a cell's text may wrap
        return [_joined(band) for band in bands], 1
    return [row for band in bands for row in band], len(bands[0]) * (len(bands) - 1)


def _ruled(lines: Sequence[Piece], ruler: Piece) -> Table:
    starts = [column.start() for column in re.finditer(r"\S+", ruler[0])]
    bands: list[list[list[Pieces]]] = []
    header_rows = 0
    for index, line in enumerate(lines):
        if _RULER.fullmatch(line[0]):
            header_rows = header_rows or len(bands) * (index < len(lines) - 1)
            continue
        row = [[part(line, left, right)] for left, right in pairwise([0, *starts[1:], len(line[0])])]
        if bands and not row[0][0][0].strip():
            bands[-1].append(row)
        else:
            bands.append([row])
    return [_joined(band) for band in bands], header_rows


def _aligned(lines: Sequence[Piece]) -> Table | None:
    rows: list[list[Pieces]] = []
    for line in lines:
        cells = list(_ALIGNED_CELL.finditer(line[0]))
        if len(cells) < 2 or (rows and len(cells) != len(rows[0])):
            return None
        if ITEM.match(line[0].lstrip()) or any(cell[0].endswith((".", "?", "!")) for cell in cells[:-1]):
            return None  # prose, with two spaces after each sentence
        rows.append([[part(line, *cell.span())] for cell in cells])
    return rows, 0


def _joined(band: list[list[Pieces]]) -> list[Pieces]:
    cells: list[Pieces] = [[] for _ in range(max(map(len, band)))]
    for row in band:
        for cell, pieces in zip(cells, row, strict=False):
            cell += [*pieces, after(" ", pieces[-1])]
    return cells
