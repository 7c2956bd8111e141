"""Lines become paragraphs, across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ansptr.documents.extract import shapes
from ansptr.documents.extract.pdf.grid import Grid, split_tables
from ansptr.documents.extract.pdf.layout import Line, flows, text_of
from ansptr.documents.extract.pdf.pages import Page

_FOOTNOTE = re.compile(r"\d{1,3}\s?[^\d.]|[*†‡∗]")
_FULL = 0.85
_SHORT_LINE = 25  # characters
_DISPLAY_SIZE = 14  # points; lines in such type are broken by hand


@dataclass(slots=True)
class Paragraph:
    """Or a table, or a heading, or text that stands aside."""

    lines: list[Line]
    page: Page
    grid: Grid = field(default_factory=list)
    asides: list[Line] = field(default_factory=list)  # to be read after it
    fill: float = 0  # how much of the way to the margin its last line goes
    is_term: bool = False

    @property
    def size(self) -> float:
        return size_of(self.lines[0])

    @property
    def left(self) -> float:
        return min(line[0].left for line in self.lines)

    @property
    def is_bold(self) -> bool:
        return all(segment.is_bold for line in self.lines for segment in line)

    @property
    def is_code(self) -> bool:
        return all(segment.is_code for line in self.lines for segment in line)


def size_of(line: Line) -> float:
    return max(line, key=lambda segment: len(segment.text)).size


def paragraphs(pages: list[Page], body_size: float) -> Iterator[Paragraph]:
    spacing = _line_spacing(pages, body_size)
    last: Paragraph | None = None
    for page in pages:
        for lines in flows(page.segments):
            lines = _without_footnotes(lines, page, body_size)
            margin = sorted(line[-1].right for line in lines)[len(lines) * 9 // 10]  # a few overrun it
            for index, (own, grid) in enumerate(split_tables(lines)):
                line = own[0]
                if last and grid and not index and last.grid and len(last.grid[0]) == len(grid[0]):
                    last.grid += grid
                elif last and not grid and _continues(last, line, margin, spacing if index else None):
                    last.lines.append(line)
                else:
                    if last:
                        last.is_term = bool(index) and _is_term(last, line, spacing)
                        yield last
                    last = Paragraph(own, page, grid)
                width = max(margin - line[0].left, _SHORT_LINE * line[0].size / 2)
                last.fill = (line[-1].right - line[0].left) / width
        if last:
            last.asides += page.asides
    if last:
        yield last


def _line_spacing(pages: list[Page], body_size: float) -> float:
    """The usual distance between the lines of one paragraph, in font sizes."""
    distances = Counter(
        round((below.y - above.y) / body_size, 1)
        for page in pages
        for above, below in pairwise(page.segments)
        if above.size == below.size == body_size
        and below.text[0].islower()
        and below.y > above.y + body_size / 2
    )
    return min(distances.most_common(1)[0][0], 2.6) if distances else 1.3


def _without_footnotes(lines: list[Line], page: Page, body_size: float) -> list[Line]:
    """They would part the halves of a sentence that goes on overleaf."""
    first = len(lines)
    while first > 1 and size_of(lines[first - 1]) < 0.93 * body_size:
        first -= 1
    notes = [
        at for at in range(first, len(lines)) if _FOOTNOTE.match(text_of(lines[at])) and len(lines[at]) < 3
    ]
    if not notes or len(lines) - first > 15:
        return lines
    for start, end in pairwise([*notes, len(lines)]):
        page.asides.append([segment for line in lines[start:end] for segment in line])
    return lines[: notes[0]]


def _continues(paragraph: Paragraph, line: Line, margin: float, spacing: float | None) -> bool:
    """`spacing` is None at the top of a page or column."""
    above, size = paragraph.lines[-1], size_of(line)
    before, text = text_of(above), text_of(line)
    if paragraph.grid or any(segment.is_field for segment in above + line) or shapes.are_fields(before, text):
        return False
    is_code, has_ended = all(segment.is_code for segment in line), shapes.ends_sentence(before)
    runs_on = paragraph.fill > _FULL and not has_ended
    slack = 0.7 if runs_on and not is_code and shapes.goes_on(before, text) else 0.2
    if spacing and line[0].y - above[0].y > (spacing + slack) * size:
        return False
    if paragraph.is_code:
        return is_code or (runs_on and text[0].islower())
    if item := shapes.ITEM.match(text):  # a line of prose may start with "20." or a dash
        is_listed = item[2] or len(line) > 1 or shapes.ITEM.match(text_of(paragraph.lines[0]))
        return runs_on and not is_listed and text[0] not in "-*"
    is_alike = abs(size - size_of(above)) < 0.08 * size and paragraph.is_bold == all(s.is_bold for s in line)
    goes_on = before.endswith("-") or (
        shapes.goes_on(before, text) and paragraph.fill > 0.35 and not has_ended
    )
    if is_code or not is_alike:
        return runs_on and (goes_on or is_code)
    if not spacing or goes_on:
        return runs_on or goes_on
    if size > _DISPLAY_SIZE:
        return not shapes.section_depth(text) and before[-1] not in ".?!"
    indent = (line[0].left - above[0].left) / size
    if has_ended and (
        (indent > 0.8 and not shapes.ITEM.match(before)) or (indent < -0.8 and len(paragraph.lines) > 1)
    ):
        return False
    word = (line[0].right - line[0].left) * (len(text.split()[0]) + 1) / len(line[0].text)
    return runs_on or (above[-1].right + word + 2 * size > margin and len(before) > _SHORT_LINE)


def _is_term(paragraph: Paragraph, below: Line, spacing: float) -> bool:
    """A short line straight above its indented description."""
    line, size = paragraph.lines[-1], size_of(below)
    text = text_of(line)
    if paragraph.grid or len(paragraph.lines) > 1 or text[-1] in ".,:;{" or shapes.ITEM.match(text):
        return False
    if below[0].left - line[0].left < 1.5 * size or shapes.ITEM.match(text_of(below)):
        return False
    if below[0].is_code:  # a command, above its synopsis
        return below[0].text.startswith(f"{text} ")
    return below[0].y - line[0].y < (spacing + 0.2) * size
