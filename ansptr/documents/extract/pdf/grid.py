"""Tables, found as lines whose parts stand under each other."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from ansptr.documents.extract.pdf.layout import Line
from ansptr.documents.extract.pdf.segments import Segment
from ansptr.documents.extract.shapes import CAPTION, ITEM, section_depth

Grid = list[list[list[Segment]]]  # rows of cells, each with its lines
_Span = tuple[float, float]


def split_tables(lines: list[Line]) -> Iterator[tuple[list[Line], Grid]]:
    """Each table's lines with its grid, and each other line with none."""
    for is_ruled, group in groupby(lines, lambda line: bool(line[0].rules)):
        run, at = list(group), 0
        if is_ruled and len({segment.column for line in run for segment in line}) > 1:
            rules = max((line[0].rules for line in run), key=len)
            yield run, _grid(run, [-math.inf, *(x - 1 for x in rules)])
            continue
        while at < len(run):
            end, columns = _table_end(run, at)
            yield run[at:end], _grid(run[at:end], [left for left, _ in columns]) if columns else []
            at = end


def _table_end(lines: list[Line], start: int) -> tuple[int, list[_Span]]:
    if not _has_cells(lines[start]) and not _is_staggered(lines, start):
        return start + 1, []
    columns = _merged([], lines[start])
    end, rows = start + 1, int(len(lines[start]) > 1)
    for at in range(start + 1, len(lines)):
        line, wider = lines[at], _merged(columns, lines[at])
        gap = (line[0].y - lines[at - 1][0].y) / line[0].size
        if (
            len(wider) < len(columns)
            or gap > 3.5
            or line[0].size > 1.15 * lines[start][0].size
            or _is_other(line)
        ):
            break
        if _has_cells(line) or _is_staggered(lines, at) or (len(line) > 1 and line[0].is_code):
            if len(_merged(wider, line, only_touched=True)) < min(2, len(line)):
                break
            rows += 1
        elif len(line) > 1 or (gap > 1.5 and line[0].left < columns[0][1]):
            break
        columns, end = wider, at + 1
    return (end, columns) if rows > 1 and len(columns) > 1 else (start + 1, [])


def _is_other(line: Line) -> bool:
    """A caption, or a form's label and value."""
    return bool(CAPTION.match(line[0].text)) or (len(line) == 2 and line[1].is_field and not line[0].is_field)


def _has_cells(line: Line) -> bool:
    if len(line) < 2 or _is_other(line) or all(segment.is_code for segment in line):
        return False
    first = line[0].text
    if (item := ITEM.match(f"{first} x")) and item.end() > len(first):
        return len(line) > 2 and first[0].isdigit()
    return len(line) > 2 or section_depth(f"{first} X") < 2 or " " in first or line[1].text[0].isdigit()


def _is_staggered(lines: list[Line], at: int) -> bool:
    """Cells that are centred in their row lie half a line from each other."""
    line, below = lines[at], lines[at + 1 : at + 2]
    if (
        not below
        or below[0][0].y - line[0].y > 0.8 * line[0].size
        or abs(below[0][0].size - line[0].size) > 1
    ):
        return False
    return len(_merged(_merged([], line), below[0])) == len(line) + len(below[0])


def _merged(columns: list[_Span], line: Line, only_touched: bool = False) -> list[_Span]:
    merged: list[_Span] = []
    for left, right in sorted([*columns, *((segment.left, segment.right) for segment in line)]):
        if merged and left <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    if only_touched:
        return [span for span in merged if any(span[0] <= segment.left <= span[1] for segment in line[:9])]
    return merged


def _grid(lines: list[Line], lefts: list[float]) -> Grid:
    """Cells are drawn one after another, which tells a wrapped cell from a new row."""

    def rows_of(segments: list[Segment]) -> Grid:
        rows: Grid = []
        last = len(lefts)
        for segment in segments:
            column = bisect_right(lefts, segment.left) - 1
            is_wrapped = (
                rows and column and not segment.text[0].isupper() and rows[-1][column] and not segment.rules
            )
            if column < last and not is_wrapped:
                rows.append([[] for _ in lefts])
            rows[-1][column].append(segment)
            last = column
        return rows

    by_place = [segment for line in lines for segment in line]
    rows = rows_of(sorted(by_place, key=lambda segment: segment.order))
    if len(rows) < 2 or any(segment.is_field for segment in by_place):  # drawn column by column
        rows = rows_of(by_place)
    return rows
