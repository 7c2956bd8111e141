"""Headings, paragraphs, items and rows, in reading order, become a Document."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from ansptr.documents.extract.contents import is_contents, without_contents
from ansptr.documents.extract.document import Block, Document, Kind

# Some text, with its start, end, line and page in the file.
Piece = tuple[str, int, int, int, int]
Pieces = list[Piece]

MAX_HEADING = 300  # characters; a longer one is a paragraph in a heading's style
MAX_DEPTH = 12
TERM = 100  # the level of a definition list's terms, below every heading
_UNSEEN = "\xad\u200b\u2060\ufeff\x00-\x08\x0e-\x1b\x7f"
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LETTERS = rf"[^\s{_UNSEEN}\ufb00-\ufb06]+"
_TOKEN = re.compile(rf"(\s+)|({_LIGATURE.pattern})|(\x1b\[[\d;]*[mK])|{_LETTERS}(?: {_LETTERS})*")
_INTRODUCES = re.compile(r"[^.!?]$|\b(?:following|follows?|below|these)\b[^.]*\.$")
_QUESTION = re.compile(r"(?:Q\d*[.:] )?[A-Z](?:(?![.!?] ).){5,150}\?")  # alone, it heads its answer
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")


def set_of(names: str) -> frozenset[str]:
    return frozenset(names.split())


def piece(text: str, line: int = 0, page: int = 0) -> Piece:
    """Text from a file whose own characters cannot be counted."""
    return text, 0, len(text), line, page


def before(text: str, first: Piece) -> Piece:
    """Text that the file does not have, put in front of some that it has."""
    return text, first[1], first[1], first[3], first[4]


def part(whole: Piece, start: int, end: int | None = None) -> Piece:
    text, left, right, line, page = whole
    if end is not None and end < len(text):
        right = min(left + end, right)
    return text[start:end], min(left + start, right), right, line, page


def after(text: str, last: Piece) -> Piece:
    return text, last[2], last[2], last[3], last[4]


def plain(pieces: Pieces) -> str:
    return "".join([each[0] for each in tidy(pieces)])


class Builder:
    def __init__(self, in_file: bool = False) -> None:
        """Offsets count in the blocks' joined text, unless the pieces' own are `in_file`."""
        self.title = ""
        self.notes: list[str] = []
        self.blocks: list[Block] = []
        self._in_file = in_file
        self._levels: list[float] = []
        self._headings: tuple[str, ...] = ()
        self._bare: Pieces = []  # the last heading, while nothing stands under it
        self._groups = 0

    def heading(self, level: float, pieces: Pieces) -> None:
        text = plain(pieces)
        if not text or len(text) > MAX_HEADING:
            self.add("paragraph", pieces)
            return
        self.close(level)
        if len(self._levels) == MAX_DEPTH:
            self.close(self._levels[-1])
        if level == 1 and not (self.title or len(self.blocks) > 3 or is_contents(text)):
            self.title = text
        self._levels.append(level)
        self._headings += (text,)
        self._bare = [] if is_contents(text) else pieces
        # Only text can be an answer, and these answer "which option does this?" and "when?".
        if (level >= TERM or _YEAR.search(text)) and not text.endswith("?"):
            self._keep_heading()

    def close(self, level: float) -> None:
        """End the sections of this level and below. A heading with nothing under it is kept as text."""
        while self._levels and self._levels[-1] >= level:
            self._levels.pop()
            self._headings = self._headings[:-1]
            self._keep_heading()

    def close_contents(self) -> None:
        if self._headings and is_contents(self._headings[-1]):
            self.close(self._levels[-1])

    def group(self) -> int:
        """Start a list or table, which takes in the paragraph that introduces it."""
        self._groups += 1
        last = self.blocks[-1] if self.blocks and not self._bare else None
        if last and last.kind == "paragraph" and last.headings == self._headings and not last.group:
            last.group = self._groups if _INTRODUCES.search(last.text[-200:]) else 0
        return self._groups

    def list_group(self, marker: str) -> int:
        """The group of a list that starts with `marker`: steps go on after the code or note between them."""
        number = int(digits) if (digits := marker.strip("().")).isdecimal() else 1
        for back, block in enumerate(reversed(self.blocks[-8:] if number > 1 else []), start=1):
            if block.headings != self._headings or self._bare:
                break
            if block.marker.strip("().") == str(number - 1):
                for between in self.blocks[-back:]:
                    between.group = block.group
                return block.group
        return self.group()

    def add(self, kind: Kind, pieces: Pieces, group: int = 0, marker: str = "") -> None:
        pieces = _trim(pieces) if kind == "code" else tidy(pieces)
        if not pieces:
            return
        text = "".join([each[0] for each in pieces])
        is_free = kind == "paragraph" and not group and not (self._levels and self._levels[-1] >= TERM)
        if is_free and text[-1] == "?" and _QUESTION.fullmatch(text):
            self.heading(TERM - 1, pieces)
        else:
            self._store(Block(kind, text, self._headings, self._place(pieces), group, marker))

    def add_answer(self, question: str, answer: Piece) -> None:
        headings = (*self._headings, " ".join(question.split()))
        self._store(Block("answer", answer[0], headings, self._place([answer])))

    def _store(self, block: Block) -> None:
        self._bare = []
        self.blocks.append(block)

    def _keep_heading(self) -> None:
        if pieces := tidy(self._bare):
            self._store(Block("paragraph", plain(pieces), self._headings, self._place(pieces)))

    def _place(self, pieces: Pieces) -> list[int]:
        place: list[int] = []
        offset, whole = 0, False
        for words, start, end, line, page in pieces:
            if not self._in_file:
                start, end = offset, offset + len(words)
            same_length = end - start == len(words)
            if whole and same_length and place[-3] == start and place[-2] == line and place[-1] == page:
                place[-3] = end
            else:
                place += (offset, start, end, line, page)
            offset += len(words)
            whole = same_length and "\n" not in words
        return place

    def document(self) -> Document:
        self.close(0)
        blocks, offset = without_contents(self.blocks), 0
        for block in [] if self._in_file else blocks:
            block.place = [value + offset * (at % 5 in (1, 2)) for at, value in enumerate(block.place)]
            offset += len(block.text) + 2
        return Document(self.title, blocks, self.notes)


def tidy(pieces: Pieces) -> Pieces:
    """Without runs of white space, or characters that take no room, such as soft hyphens."""
    text = "".join([each[0] for each in pieces])
    if not text:
        return []
    has_ligature = not text.isascii() and _LIGATURE.search(text)
    if text.isprintable() and "  " not in text and text[0] != " " != text[-1] and not has_ligature:
        return pieces
    kept: Pieces = []
    for each in _tokens(pieces):
        if each[0] != " " or (kept and kept[-1][0] != " "):
            kept.append(each)
    return kept[:-1] if kept and kept[-1][0] == " " else kept


def _tokens(pieces: Pieces) -> Iterator[Piece]:
    for whole in pieces:
        line = whole[3]
        for match in _TOKEN.finditer(whole[0]):
            text, start, end, _, page = part(whole, *match.span())
            if not match[3]:  # a terminal's colour code
                yield (
                    " " if match[1] else normalize("NFKC", text) if match[2] else text,
                    start,
                    end,
                    line,
                    page,
                )
            if line and match[1]:
                line += text.count("\n")


def _trim(pieces: Pieces) -> Pieces:
    shown = [index for index, each in enumerate(pieces) if each[0].strip()]
    if not shown:
        return []
    last = pieces[shown[-1]]
    return [*pieces[shown[0] : shown[-1]], part(last, 0, len(last[0].rstrip()))]
