"""HTML's elements, opened and closed in order, become blocks. Markdown is read as the same elements."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from ansptr.documents.extract.builder import TERM, Builder, Pieces, after, set_of, tidy
from ansptr.documents.extract.menus import Menu
from ansptr.documents.extract.tables import MAX_SPAN, add_table
from ansptr.documents.extract.unseen import is_unseen

Attributes = Mapping[str, str]

VOID = set_of("area base br col embed hr img input link meta source track wbr")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = set_of(
    "p div ul ol li pre table tr td th dl dt dd details summary caption figure figcaption blockquote hr "
    "section article header footer main aside address center fieldset legend form body"
).union(_HEADINGS)
_WHOLE = frozenset({*_HEADINGS, "pre", "td", "th", "dt", "summary"})  # the blocks inside these run together
_ENDED_BY = {"td": ("td", "th", "tr"), "th": ("td", "th", "tr"), "dt": ("dt", "dd")}  # with no end tag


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
        for _ in range(min(_number(attributes, "colspan"), MAX_SPAN)):
            if "rowspan" in attributes:
                self.merged[len(row)] = number + min(_number(attributes, "rowspan"), MAX_SPAN) - 1, cell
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
        self._numbers: list[int] = []  # the next item's in each open list, or 0 for bullets
        self._group, self._marker = 0, ""
        self._menu: Menu | None = None  # the open list, while it holds nothing but links

    def open(self, tag: str, attributes: Attributes) -> None:
        if self._whole and tag in _ENDED_BY.get(self._stack[-1][0], ()):
            self.close(self._stack[-1][0])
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
            elif name == "a" and self._menu and not self._open["a"]:
                self._menu.count_link(attributes.get("href"), self.pieces[first:])
            elif name == "sup" and _is_false_power(self.pieces[first : first + 3]):
                self.pieces[first] = after("", self.pieces[first])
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
                self._menu = Menu(self.builder, self._group)
            self._numbers.append(number if tag == "ol" else 0)
        elif tag == "li":
            self._marker = "-"
            if self._numbers and self._numbers[-1]:
                self._marker = f"{self._numbers[-1]}."
                self._numbers[-1] += 1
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
            self._menu = None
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
                self._menu = None
                add_table(self.builder, table.rows, table.header_rows, self._group)
            elif tag in ("ul", "ol"):
                self._numbers.pop()
                if not self._numbers:
                    if self._menu:
                        self._menu.drop()
                    self._group, self._menu = 0, None

    def _flush(self, opening: str = "", closing: bool = False) -> None:
        pieces, breaks = self._take(), self._breaks
        self._breaks = []
        has_text = any(each[0].strip() for each in pieces)
        if self._terms and (has_text or closing or opening not in ("", "dt")):
            self.builder.heading(TERM + self._open["dl"] + self._open["details"] + closing, self._terms)
            self._terms = []
        if not has_text:
            return
        if self._menu and not self._menu.is_linked(pieces):
            self._menu = None
        cuts = [at for at in breaks if _ends_line(pieces, at)]
        for start, end in pairwise([0, *cuts, len(pieces)]):
            self.builder.add(
                "item" if self._marker else "paragraph", pieces[start:end], self._group, self._marker
            )
            self._marker = ""

    def _take(self) -> Pieces:
        pieces = self.pieces[:]
        self.pieces.clear()
        return pieces


def _is_false_power(pieces: Pieces) -> bool:
    """Such as 21st."""
    text = "".join(each[0] for each in pieces)
    return text[:1] == "^" and not text[1:].strip("-−").isdigit()


def _ends_line(pieces: Pieces, at: int) -> bool:
    """A forced line break ends a block, unless the sentence plainly goes on."""
    following = "".join(each[0] for each in pieces[at : at + 3]).lstrip()
    return not following[:1].islower() and not pieces[at - 1][0].rstrip().endswith((",", ":"))


def _number(attributes: Attributes, name: str) -> int:
    value = attributes.get(name, "")
    return max(1, int(value)) if value.isdecimal() and len(value) < 10 else 1
