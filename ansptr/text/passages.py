"""Cut text into sentences and passages, as character spans."""

import math
import re
from itertools import pairwise

_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*(?:\r\n?|\n)")
# A full stop after an initial or a title does not end a sentence.
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|No|vs))(?<!\bMrs)[.?!][\"'”’)]*\s+(?![a-z])|[。？！]"
    rf"|\n(?=[-*#] )|{_BLANK_LINE.pattern}"
)
_GAPS = (_SENTENCE_END, re.compile(r"\n|; "), re.compile(", "), re.compile(" "))  # the best first


def sentence_ends(text: str) -> list[int]:
    return [match.end() for match in _SENTENCE_END.finditer(text)]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Without the space between them."""
    return _trimmed(text, [0, *sentence_ends(text), len(text)])


def short_spans(text: str, longest: int) -> list[tuple[int, int]]:
    """Pieces of at most `longest` characters and of much the same length, cut between sentences if it can."""
    cuts = [0]
    while (left := len(text) - cuts[-1]) > longest:
        low, high = cuts[-1] + longest // 4, cuts[-1] + longest
        even = cuts[-1] + left // math.ceil(left / longest)
        found = ([match.end() for match in gap.finditer(text, low, high + 1)] for gap in _GAPS)
        places = next(filter(None, ([at for at in each if at <= high] for each in found)), [high])
        cuts.append(min(places, key=lambda at: abs(at - even)))
    return _trimmed(text, [*cuts, len(text)])


def _trimmed(text: str, cuts: list[int]) -> list[tuple[int, int]]:
    spans = (
        (a + len(text[a:b]) - len(text[a:b].lstrip()), a + len(text[a:b].rstrip())) for a, b in pairwise(cuts)
    )
    return [(start, end) for start, end in spans if start < end]
