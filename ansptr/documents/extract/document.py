"""What every type of file is read as: blocks of text under headings, each with its place in the file."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["paragraph", "item", "row", "code", "answer"]  # the last is an FAQ's, under its question
# Five numbers for each run of a block's text: its offset there, then its start, end, line and page in the
# file. A line or page of 0 means that the file has none.
Place = Sequence[int]


class Location(NamedTuple):
    start: int
    end: int
    line: int | None
    page: int | None


@dataclass(slots=True)
class Block:
    kind: Kind
    text: str  # one line with single spaces, unless it is code or an answer
    headings: tuple[str, ...]  # outermost first
    place: Place
    group: int = 0  # shared by all of one list or table and the paragraph that introduces it; else 0
    marker: str = ""  # an item's bullet or number, such as "-" or "2.", which is not in `text`

    def locate(self, start: int, end: int) -> Location:
        return locate(self.text, self.place, start, end)


@dataclass(slots=True)
class Document:
    title: str  # empty if the file states none; often the outermost heading as well
    blocks: list[Block]
    notes: list[str]  # what could not be read, such as "pages 3, 4 are only pictures"


def locate(text: str, place: Place, start: int, end: int) -> Location:
    """Where `text[start:end]` of a block stands in its file. A span that leaves its page ends with it."""
    offsets = [*place[::5], len(text)]
    first = min(bisect_right(offsets, start), len(offsets) - 1) - 1
    last = max(first, bisect_left(offsets, end) - 1)
    offset, left, right, line, page = place[5 * first : 5 * first + 5]
    while place[5 * last + 4] != page:
        last -= 1
    file_start = min(left + start - offset, right)
    line = line and line + text.count("\n", offset, start)
    offset, left, right = place[5 * last : 5 * last + 3]
    file_end = right if end >= offsets[last + 1] else min(left + end - offset, right)
    return Location(file_start, max(file_start, file_end), line or None, page or None)
