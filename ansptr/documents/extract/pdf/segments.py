"""A page's letters as stretches of words, with where they stand and in what type."""

import ctypes
import math
import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Any

from pypdfium2 import raw

from ansptr.documents.extract.builder import Pieces, after

Rule = tuple[int, float, float]  # an upright line: how far across it is, its top and its bottom

_SPACE = 0.17  # of the font size
_GAP = 0.9  # of the font size: words any further apart may be in different columns
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")  # PDFium's signs for a hyphen at the end of a line
_BOLD = re.compile(rb"bold|black|demi|medi|cmbx|sfbx|cmb10", re.I)
_FIXED_WIDTH = re.compile(rb"mono|courier|consol|cms?l?tt|sftt|txtt|typewriter|menlo|nimbusmon", re.I)


@dataclass(slots=True)
class Segment:
    """Words side by side, with no wide gap between them."""

    pieces: Pieces
    text: str
    left: float
    right: float
    y: float  # of the baseline, counted down the page
    size: float
    turns: int = 0  # eighths of a full turn
    is_bold: bool = False
    is_code: bool = False
    is_field: bool = False
    rules: tuple[int, ...] = ()  # where the upright lines of a ruled table cross its line of text

    @property
    def order(self) -> int:
        """When it was drawn."""
        return self.pieces[0][1]

    @property
    def column(self) -> int:
        return bisect(self.rules, self.left + 1)


class TextPage:
    def __init__(self, text: Any, number: int, whole_words: set[str], rules: list[Rule]) -> None:
        """`whole_words` gathers those that were measured letter by letter, which is too slow to repeat."""
        self._text, self._characters = text.raw, _characters(text)
        self._number, self._whole_words = number, whole_words
        self._rules_at = cache(partial(_rules_at, rules))
        self._box, self._matrix, self._name = (
            raw.FS_RECTF(),
            raw.FS_MATRIX(),
            ctypes.create_string_buffer(200),
        )
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def segments(self) -> Iterator[Segment]:
        segment: Segment | None = None
        starts: list[int] = []
        for start, end in self._words():
            if segment and not self._adjoins(start, segment):
                yield self._finish(segment, starts)
                segment = None
            if not segment:
                size, turns = self._style(start)
                left, y = self._across(start, turns)[0], self._baseline(start, turns)
                segment, starts = Segment([], "", left, left, y, size, turns), []
                segment.rules = () if turns else self._rules_at(round(y - size / 3))
            segment.right = max(segment.right, self._across(end - 1, segment.turns)[1])
            starts.append(start)
            self._add_word(start, end, segment)
        if segment:
            yield self._finish(segment, starts)

    def _words(self) -> Iterator[tuple[int, int]]:
        """PDFium misses a space that is made by widening a letter, and one between texts that overlap."""
        for word in _WORD.finditer(self._characters):
            if word[0] in self._whole_words or not word[0].isascii():
                yield word.span()
                continue
            size, turns = self._style(word.start())
            edges = [self._across(index, turns) for index in range(*word.span())]
            pairs = enumerate(pairwise(edges), start=word.start() + 1)
            cuts = [at for at, (a, b) in pairs if b[0] - a[1] > _SPACE * size or a[0] - b[0] > _SPACE * size]
            if not cuts or (len(cuts) > 1 and 2 * len(cuts) >= len(edges)):  # or spread out for emphasis
                self._whole_words.add(word[0])
                cuts = []
            yield from pairwise([word.start(), *cuts, word.end()])

    def _adjoins(self, index: int, segment: Segment) -> bool:
        left = self._across(index, segment.turns)[0]
        if segment.rules and bisect(segment.rules, left + 1) != segment.column:
            return False
        is_level = abs(self._baseline(index, segment.turns) - segment.y) < 0.6 * segment.size
        return is_level and -0.5 < (left - segment.right) / segment.size < _GAP

    def _add_word(self, start: int, end: int, segment: Segment) -> None:
        pieces, word = segment.pieces, self._characters[start:end]
        if pieces:
            pieces.append((" ", pieces[-1][2], start, 0, self._number))
        cut = end
        if word[-1].isdigit():  # a power, or a footnote's number, must not lengthen the number before it
            digits = range(start + max(1, len(word.rstrip("0123456789")), len(word) - 2), end)
            cut = next((index for index in digits if self._is_raised(index, segment)), end)
        pieces.append((_mend(word[: cut - start]), start, cut, 0, self._number))
        if cut < end:
            pieces += after("^", pieces[-1]), (word[cut - start :], cut, end, 0, self._number)

    def _is_raised(self, index: int, segment: Segment) -> bool:
        rise = self._baseline(index - 1, segment.turns) - self._baseline(index, segment.turns)
        return rise > 0.2 * segment.size

    def _finish(self, segment: Segment, starts: list[int]) -> Segment:
        """Three words stand for all, as the first may be a footnote's mark or a term in bold."""
        probes = [starts[0], starts[len(starts) // 2], starts[-1]]
        fonts = [self._font(index) for index in probes]
        segment.text = "".join([each[0] for each in segment.pieces])
        segment.is_bold, segment.is_code = all(map(_BOLD.search, fonts)), all(map(_FIXED_WIDTH.search, fonts))
        segment.size = round(sorted(self._style(index)[0] for index in probes)[1], 1)
        segment.y = sorted(self._baseline(index, segment.turns) for index in probes)[1]
        return segment

    def _style(self, index: int) -> tuple[float, int]:
        """A letter's size and turns."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._text, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(self._text, index)) * math.hypot(matrix.c, matrix.d)
        return max(size, 1), round(math.atan2(matrix.b, matrix.a) * 4 / math.pi) % 8

    def _font(self, index: int) -> bytes:
        length = raw.FPDFText_GetFontInfo(self._text, index, self._name, len(self._name), None)
        return self._name.value if 0 < length <= len(self._name) else b""

    def _across(self, index: int, turns: int) -> tuple[float, float]:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._text, index, box)
        if not turns:
            return box.left, box.right
        one, other = upright(box.left, box.top, turns)[0], upright(box.right, box.bottom, turns)[0]
        return min(one, other), max(one, other)

    def _baseline(self, index: int, turns: int) -> float:
        raw.FPDFText_GetCharOrigin(self._text, index, self._x, self._y)
        return upright(self._x.value, self._y.value, turns)[1]


def _rules_at(rules: list[Rule], y: int) -> tuple[int, ...]:
    crossed = sorted({x for x, top, bottom in rules if top <= y <= bottom})
    apart = tuple(x for before, x in pairwise([-9, *crossed]) if x - before > 5)
    return apart if len(apart) > 2 else ()  # two are a box around a note


def _characters(text: Any) -> str:
    """One for each that PDFium counts."""
    characters: str = text.get_text_range()
    if len(characters) == (count := text.count_chars()):
        return characters
    return "".join(chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF)) for index in range(count))


def _mend(word: str) -> str:
    if word.isascii() and "\x02" not in word:
        return word
    word = word.replace("\ufffe", "-").replace("\x02", "-")
    return word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """A point as it lies for one who reads text that is turned so: along the line, and down the page."""
    return (x, -y) if turns < 2 else (y, x) if turns < 4 else (-x, y) if turns < 6 else (-y, -x)
