"""HTML's elements, opened and closed in order, become blocks. Markdown is read as the same elements."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from ansptr.documents.extract.builder import TERM, Builder, Pieces, after, tidy
from ansptr.documents.extract.contents import is_contents
from ansptr.documents.extract.tables import add_table
from ansptr.documents.extract.unseen import is_unseen

Attributes = Mapping[str, str]

VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = frozenset(
    "p div ul ol li pre table tr td th dl dt dd details summary caption figure figcaption blockquote hr "
    "section article header footer main aside address center fieldset legend form body".split()
).union(_HEADINGS)
_WHOLE = frozenset({*_HEADINGS, "pre", "td", "th", "dt", "summary"})  # the blocks inside these run together
_SIGNPOST = re.compile(r"(?:topics|see also|on this page|in this \w+|menu|navigation|quick links):?", re.I)
_EXTERNAL = re.compile(r"\w+:|//")
_MAX_SPAN = 50


@dataclass(slots=True)
class _Table:
    rows: list[list[Pieces]] = field(default_factory=list)
    header_rows: int = 0
    has_data: bool = False
    merged: dict[int, tuple[int, Pieces]] = field(default_factory=dict)  # column: (its last row, cell)

    def add(self, cell: Pieces, tag: str, attributes: Attributes) -> None:
        row, number = self.rows[-1], len(self.rows)
        while self.merged.get(len(row), (0,))[0] >= number:
            row.append(self.merged[len(row)][1])
        for _ in range(min(_number(attributes, "colspan"), _MAX_SPAN)):
            if "rowspan" in attributes:
                self.merged[len(row)] = number + min(_number(attributes, "rowspan"), _MAX_SPAN) - 1, cell
            row.append(cell)
        self.has_data |= tag == "td" and any(each[0].strip() for each in cell)
        if not self.has_data or self.header_rows == number:
            self.header_rows = number - self.has_data


class Elements:
    """Add text to `pieces` unless it is `unseen`. Tags need not be balanced."""

    def __init__(self, builder: Builder, hidden_names: frozenset[str] = frozenset()) -> None:
        self.builder = builder
        self.pieces: Pieces = []
        self.unseen = 0  # the depth of the element that hides what is in it
        self._hidden_names = hidden_names
        self._stack: list[tuple[str, Attributes, int]] = []
        self._open: Counter[str] = Counter()
        self._whole = 0  # the depth of the element whose text is one block
        self._breaks: list[int] = []
        self._terms: Pieces = []
        self._tables: list[_Table] = []
        self._numbers: list[int | None] = []  # the next item's, for each open list
        self._group, self._marker = 0, ""
        self._first = 0  # the open list's first block
        self._linked, self._only_links, self._only_anchors = 0, False, False

    def open(self, tag: str, attributes: Attributes) -> None:
        if tag in ("td", "th", "tr") and self._stack and self._stack[-1][0] in ("td", "th"):
            self.close(self._stack[-1][0])  # a cell's end tag is optional
        if tag in BLOCKS and not self.unseen and not self._whole:
            self._flush(tag)
        self._stack.append((tag, attributes, len(self.pieces)))
        self._open[tag] += 1
        if self.unseen:
            return
        if is_unseen(tag, attributes, self._hidden_names):
            self.unseen = len(self._stack)
        elif tag in BLOCKS and not self._whole:
            self._start(tag, attributes)
        elif self.pieces:
            last = self.pieces[-1]
            if tag == "br" and not self._whole:
                self._breaks.append(len(self.pieces))
            if tag == "br" or tag in BLOCKS:
                self.pieces.append(after("\n" if self._open["pre"] else " ", last))
            elif tag == "sup" and last[0][-1:].isdigit():
                self.pieces.append(after("^", last))

    def close(self, tag: str) -> None:
        while self._open[tag]:
            depth = len(self._stack)
            name, attributes, first = self._stack.pop()
            self._open[name] -= 1
            if self.unseen:
                self.unseen *= depth != self.unseen
            elif name in BLOCKS and depth > self._whole > 0:
                if self.pieces and not self._open["pre"]:
                    self.pieces.append(after(" ", self.pieces[-1]))
            elif name in BLOCKS:
                self._whole = 0
                self._end(name, attributes)
            elif name == "a" and self._numbers and self._only_links:
                self._count_link(attributes.get("href"), first)
            elif name == "sup" and self.pieces[first : first + 1] and self.pieces[first][0] == "^":
                if not "".join(each[0] for each in self.pieces[first + 1 : first + 3]).strip("-−").isdigit():
                    self.pieces[first] = after("", self.pieces[first])  # 21st, and no power
            if name == tag:
                return

    def finish(self) -> None:
        while self._stack:
            self.close(self._stack[0][0])
        self._flush()

    def _start(self, tag: str, attributes: Attributes) -> None:
        if tag in _WHOLE and (tag not in ("td", "th") or self._tables):
            self._whole = len(self._stack)
        elif tag in ("ul", "ol"):
            number = _number(attributes, "start")
            if not self._numbers:
                self._group = self.builder.list_group(str(number))
                self._first = len(self.builder.blocks)
                self._only_links = self._only_anchors = True
            self._numbers.append(number if tag == "ol" else None)
        elif tag == "li":
            number = self._numbers[-1] if self._numbers else None  # type: ignore[assignment]
            self._marker = "-" if number is None else f"{number}."
            if number is not None:
                self._numbers[-1] = number + 1
        elif tag == "table":
            self._tables.append(_Table())
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])
        elif "footer" in (tag, attributes.get("class"), attributes.get("id")) and not self._open["section"]:
            self.builder.close(2)

    def _end(self, tag: str, attributes: Attributes) -> None:
        if tag in _HEADINGS:
            self.builder.heading(_HEADINGS[tag], self._take())
        elif tag == "pre":
            self._only_links = False
            self.builder.add("code", self._take(), self._group)
        elif tag in ("dt", "summary"):
            self._terms += [after(", ", self._terms[-1])] * bool(self.pieces) if self._terms else []
            self._terms += tidy(self._take())
        elif tag in ("td", "th") and self._tables:
            self._tables[-1].rows = self._tables[-1].rows or [[]]
            self._tables[-1].add(self._take(), "th" if self._open["thead"] else tag, attributes)
        else:
            self._flush(closing=tag in ("dl", "details"))
            if tag in ("dl", "details"):
                self.builder.close(TERM + self._open["dl"] + self._open["details"] + 1)
            elif tag == "li":
                self._marker = ""
            elif tag == "table":
                table = self._tables.pop()
                self._only_links = False
                add_table(self.builder, table.rows, table.header_rows, self._group)
            elif tag in ("ul", "ol"):
                self._numbers.pop()
                if not self._numbers:
                    self._drop_navigation()
                    self._group = 0

    def _flush(self, opening: str = "", closing: bool = False) -> None:
        pieces, breaks = self._take(), self._breaks
        self._breaks = []
        has_text = any(each[0].strip() for each in pieces)
        if self._terms and (has_text or closing or opening not in ("", "dt")):
            self.builder.heading(TERM + self._open["dl"] + self._open["details"] + closing, self._terms)
            self._terms = []
        if not has_text:
            return
        if self._only_links:
            self._only_links = self._linked >= _letters(pieces)
        self._linked = 0
        cuts = [at for at in breaks if _ends_line(pieces, at)]
        for start, end in pairwise([0, *cuts, len(pieces)]):
            self.builder.add("item" if self._marker else "paragraph", pieces[start:end], self._group, self._marker)
            self._marker = ""

    def _take(self) -> Pieces:
        pieces = self.pieces[:]
        self.pieces.clear()
        return pieces

    def _count_link(self, target: str | None, first: int) -> None:
        if target is not None and not _EXTERNAL.match(target) and not self._open["a"]:
            self._linked += _letters(self.pieces[first:])
            self._only_anchors &= target.startswith("#")

    def _drop_navigation(self) -> None:
        """A list of nothing but links within the site is a menu, unless it is said to be something else."""
        blocks, first = self.builder.blocks, self._first
        if self._only_links and first < len(blocks):
            introduced = first > 0 and blocks[first - 1].group == self._group
            label = blocks[first - 1].text if introduced else "".join(blocks[first].headings[-1:])
            if not label or is_contents(label) or _SIGNPOST.fullmatch(label):
                del blocks[first - introduced :]
            elif self._only_anchors and not label.endswith(":"):
                del blocks[first:]
        self._only_links = False


def _ends_line(pieces: Pieces, at: int) -> bool:
    """A forced line break ends a block, unless the sentence plainly goes on."""
    following = "".join(each[0] for each in pieces[at : at + 3]).lstrip()
    return not following[:1].islower() and not pieces[at - 1][0].rstrip().endswith((",", ":"))


def _letters(pieces: Pieces) -> int:
    return sum(map(str.isalpha, "".join([each[0] for each in pieces])))


def _number(attributes: Attributes, name: str) -> int:
    value = attributes.get(name, "")
    return max(1, int(value)) if value.isdecimal() and len(value) < 10 else 1
