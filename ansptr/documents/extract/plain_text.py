"""Plain text, whose headings, lists, terms and tables are found by their shape."""

import re
from typing import NamedTuple

from ansptr.documents.extract import shapes
from ansptr.documents.extract.builder import TERM, Builder, Piece, Pieces, after, part, plain
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.tables import add_table
from ansptr.documents.extract.text_tables import read_table

_LINE = re.compile(r"([^\S\r\n]*)([^\r\n]*)(?:\r\n?|\n|\Z)")
_RULE = re.compile(r"([-=~^*_+#.\"'`/─━═])\1{2,}|--|==|\+")
_HASHES = re.compile(r"(#{1,6}|={1,6}) +(?=\S)")
_CUT_WORD = re.compile(r"\w[-\u2010\xad]")
_TITLE = re.compile(r"(?!Dear |Hi |Hello )[A-Z\d].{2,250}[\w)]")
_IN_SENTENCE = re.compile(r"[a-z]{2,},? [a-z]")
_USUAL_WIDTH = 60  # characters; people seldom wrap text any narrower
_UNWRAPPED = 160
_LONGEST_LISTING = 200  # lines
_NUMBERED, _CAPITALS, _SHORT = 20, 30, 31  # levels of headings that nothing marks


class Line(NamedTuple):
    text: str  # without the white space around it
    indent: int
    whole: Piece  # with its indent

    def piece(self, skip: int = 0) -> Piece:
        return part(self.whole, len(self.whole[0]) - len(self.text) + skip)


def read(text: str) -> Document:
    return PlainText(text).document()


class PlainText:
    """A method that reads takes the index of a line, and gives that of the first line after what it read."""

    ends_term = True  # what "::" does in AsciiDoc

    def __init__(self, text: str) -> None:
        self.builder = Builder(in_file=True)
        self.lines: list[Line] = []
        for number, found in enumerate(_LINE.finditer(text + "\n\n"), start=1):
            words, start = found[2].rstrip(), found.start()
            whole = found[1] + words if words else ""
            self.lines.append(
                Line(words, len(found[1].expandtabs()), (whole, start, start + len(whole), number, 0))
            )
        self._underlines: dict[str, int] = {}
        self._terms: list[int] = []  # the indent of each open term
        self._group, self._list_indent = 0, 0
        self._end, self._width = 0, 0  # of the lines at hand, up to the next blank one

    def document(self) -> Document:
        at = 0
        while at < len(self.lines):
            if not self.lines[at].text:
                at += 1
                continue
            if at >= self._end:
                self._end = end = next(
                    index for index in range(at, len(self.lines)) if not self.lines[index].text
                )
                widths = [len(line.whole[0]) for line in self.lines[at:end]]
                is_prose = any(line.text[0].islower() for line in self.lines[at + 1 : end])
                self._width = max(*widths, 0 if is_prose else _USUAL_WIDTH)
                if table := read_table([line.whole for line in self.lines[at:end]]):
                    add_table(
                        self.builder, [[self.shown(cell) for cell in row] for row in table[0]], table[1]
                    )
                    at = end
                    continue
            if "+" not in (
                self.lines[at - 1].text,
                self.lines[at].text,
            ):  # AsciiDoc's way to go on without an indent
                self._leave(self.lines[at])
            at = self.marked(at) or self._unmarked(at)
        document = self.builder.document()
        first = self.lines[0].text
        if len(document.blocks) > 1 and not self.lines[1].text and _TITLE.fullmatch(first):
            document.title = document.title or plain([self.lines[0].piece()])
        return document

    def shown(self, pieces: Pieces) -> Pieces:
        return pieces

    def join(self, start: int, end: int, skip: int = 0, between: str = " ") -> Pieces:
        pieces = [self.lines[start].piece(skip)]
        for line in (each for each in self.lines[start + 1 : end] if each.text):
            if not _CUT_WORD.search(pieces[-1][0][-2:]) or line.text.startswith(("and ", "or ", "to ")):
                pieces.append(after(between, pieces[-1]))
            elif pieces[-1][0][-1] != "-":  # a sign that only hyphenation uses
                pieces[-1] = part(pieces[-1], 0, len(pieces[-1][0]) - 1)
            pieces.append(line.piece())
        return self.shown(pieces)

    def code(self, start: int, end: int) -> None:
        lines = self.lines[start:end]
        margin = min((len(line.whole[0]) - len(line.text) for line in lines if line.text), default=0)
        pieces = [each for line in lines for each in (part(line.whole, margin), after("\n", line.whole))]
        self.builder.add("code", pieces, self._group)

    def term(self, indent: int, pieces: Pieces) -> None:
        self.builder.heading(TERM + len(self._terms), pieces)
        self._terms.append(indent)

    def marked(self, at: int) -> int:
        """A heading with a sign, or a listing between two rules; 0 if this is neither."""
        text, below = self.lines[at].text, self.lines[at + 1].text
        if _RULE.fullmatch(text) or text.startswith("```"):
            fence = "```" if text.startswith("```") else text
            if self.lines[at + 2].text == text and not below[:1].islower() and below[:1].isalnum():
                return self._underlined(at + 1, text[0] * 2)
            if below and (fence == "```" or text.startswith(("----", "...."))):
                for end in range(at + 1, min(at + _LONGEST_LISTING, len(self.lines))):
                    if self.lines[end].text == fence:
                        if fence == "```" or (self.lines[end - 1].text and self.lines[end - 2].text):
                            self.code(at + 1, end)
                            return end + 1
                        break
            return at + 1
        if text.startswith(("$ ", ">>> ")) and not self.lines[at - 1].text:
            self.code(at, self._end)
            return self._end
        if self._is_underlined(at):
            return self._underlined(at, below[0])
        is_apart = not (self.lines[at - 1].text or self.lines[at].indent or _HASHES.match(below))
        if is_apart and (hashes := _HASHES.match(text)) and shapes.may_be_heading(text):
            end = len(text.rstrip("#= ")) - hashes.end()
            self.builder.heading(
                len(hashes[1]), self.shown([part(self.lines[at].piece(hashes.end()), 0, end)])
            )
            return at + 1
        return 0

    def _is_underlined(self, at: int) -> bool:
        text, below = self.lines[at].text, self.lines[at + 1].text
        if len(below) < 2 or not _RULE.fullmatch(below):
            return False
        return abs(len(below) - len(text)) < 3 or (
            not self.lines[at - 1].text and shapes.may_be_heading(text)
        )

    def _underlined(self, at: int, style: str) -> int:
        level = self._underlines.setdefault(style, len(self._underlines) + 1)
        self.builder.heading(level, self.join(at, at + 1))
        self._group = 0
        return at + 2

    def _leave(self, line: Line) -> None:
        """End the terms and the list that this line is not indented under."""
        while self._terms and line.indent <= self._terms[-1]:
            self._terms.pop()
            self.builder.close(TERM + len(self._terms))
        if line.indent <= self._list_indent and not shapes.ITEM.match(line.text):
            self._group = 0

    def _unmarked(self, at: int) -> int:
        line, item = self.lines[at], shapes.ITEM.match(self.lines[at].text)
        if not item and (end := self._term_end(at)):
            pieces = self.join(at, end, between=", ")
            self.term(line.indent, [part(each, 0, len(each[0].removesuffix("::"))) for each in pieces])
            return end
        end = at + 1
        while not self._breaks(end, bool(item)):
            end += 1 if self.lines[end].text else 2
        if end == at + 1 and (level := self._heading_level(at)):
            self.builder.heading(level, self.join(at, end))
            self._group = 0
        elif item:
            marker = shapes.marker_of(item)
            if not self._group:
                self._group, self._list_indent = self.builder.list_group(marker), line.indent
            self.builder.add("item", self.join(at, end, item.end()), self._group, marker)
        else:
            self.builder.add("paragraph", self.join(at, end), self._group)
        return end

    def _term_end(self, at: int) -> int:
        """A term is a short line, or several options, straight above its indented description."""
        line, end = self.lines[at], at + 1
        while end < at + 8 and self.lines[end].indent == line.indent and self.lines[end].text.endswith("::"):
            end += 1
        below = self.lines[end]
        if line.text.endswith("::") and not below.text and self.ends_term:
            below = self.lines[end + 1]
        if not below.text or below.indent <= line.indent:
            return 0
        if line.text.endswith("::"):
            return end
        is_short = len(line.whole[0]) + len(below.text.split()[0]) < 0.8 * max(self._width, _USUAL_WIDTH)
        is_term = is_short and line.text[-1] not in ".,;:{(\\" and not shapes.ITEM.match(below.text)
        return end if is_term and end == at + 1 else 0

    def _breaks(self, at: int, in_item: bool) -> bool:
        """Whether a block ends above this line."""
        above, line = self.lines[at - 1], self.lines[at]
        if not line.text:  # double spacing, or a page's end, may cut a sentence
            below = self.lines[at + 1]
            is_cut = len(above.text) > _USUAL_WIDTH * 0.8 and (
                above.text[-1].isalpha() or above.text[-1] == ","
            )
            return not (is_cut and below.indent == above.indent and _IN_SENTENCE.match(below.text))
        if _RULE.fullmatch(line.text) or line.text.startswith(("```", ".. ")) or above.text.endswith("::"):
            return True
        if shapes.section_depth(line.text) > 1 and shapes.section_depth(above.text):
            return True
        had_room = len(above.whole[0]) + len(line.text.split(None, 1)[0]) < 0.8 * self._width
        if shapes.ITEM.match(line.text):
            return in_item or had_room or shapes.ends_sentence(above.text) or line.indent != above.indent
        if shapes.are_fields(above.text, line.text) or (line.indent + 3 < above.indent and self._terms):
            return True
        return (had_room or self._width > _UNWRAPPED) and not shapes.goes_on(above.text, line.text)

    def _heading_level(self, at: int) -> int:
        line = self.lines[at]
        below = next((each for each in self.lines[at + 1 : at + 5] if each.text), None)
        if not below or not shapes.may_be_heading(line.text) or self._terms or line.text[0].islower():
            return 0
        if shapes.CAPTION.match(line.text) or (line.text[0].isalpha() and line.text[-1] == "?"):
            return 0
        depth, words = shapes.section_depth(line.text), len(line.text.split())
        is_apart = not self.lines[at - 1].text or shapes.ends_sentence(self.lines[at - 1].text)
        is_above_prose = len(below.text) > _USUAL_WIDTH * 0.8 or below.text.endswith((".", ":"))
        if depth > 1 and not self.lines[at - 1].text and not self.lines[at + 1].text:
            return _NUMBERED + min(depth, 8)
        if depth and shapes.section_depth(self.lines[at + 1].text):  # a list of sections
            return 0
        if self._underlines or not is_apart or (line.indent > below.indent and not line.text.isupper()):
            return 0
        if shapes.ITEM.match(line.text):
            is_next = shapes.section_depth(below.text) > 1 or (
                is_above_prose and not shapes.ITEM.match(below.text)
            )
            return _NUMBERED + 1 if depth and words < 8 and is_next and below.indent == line.indent else 0
        if depth > 1 or (depth and not line.text[0].isdigit()):
            return _NUMBERED + min(depth, 8)
        if not line.text[0].isalpha() or ":" in line.text or words > 8:
            return 0
        if line.text.isupper():
            return _CAPITALS if len(line.text) > 3 else 0
        return _SHORT if is_above_prose and not shapes.ITEM.match(below.text) else 0
