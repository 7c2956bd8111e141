"""Cut text into sentences and passages, as character spans."""

import re
from collections.abc import Iterator

_SHORTEST = 300  # characters; a heading or a list item joins what follows it
_LONGEST = 1600
_AROUND = 400
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*(?:\r\n?|\n)")
# A full stop after an initial or a title does not end a sentence.
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|No|vs))(?<!\bMrs)[.?!][\"'”’)]*\s+(?![a-z])|[。？！]"
    rf"|\n(?=[-*#] )|{_BLANK_LINE.pattern}"
)


def passage_spans(text: str) -> Iterator[tuple[int, int]]:
    """Paragraphs, with short ones joined and long ones cut between sentences."""
    start = 0
    for end in (*(blank.end() for blank in _BLANK_LINE.finditer(text)), len(text)):
        if end - start >= _SHORTEST or (start < end == len(text)):
            yield from _shorten(text, start, end)
            start = end


def sentence_ends(text: str) -> list[int]:
    return [match.end() for match in _SENTENCE_END.finditer(text)]


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    floor, ceiling = max(0, start - _AROUND), min(len(text), end + _AROUND)
    begins = (match.end() for match in _SENTENCE_END.finditer(text, floor, start + 1))
    after = _SENTENCE_END.search(text, end - 1, ceiling)
    return max((b for b in begins if b <= start), default=floor), after.end() if after else ceiling


def _shorten(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > _LONGEST:
        earliest, latest = start + _LONGEST // 2, start + _LONGEST
        if sentence := _SENTENCE_END.search(text, earliest, latest):
            yield start, sentence.end()
            start = sentence.end()
        else:  # any cut may fall inside an answer, so the pieces overlap
            yield start, _word_start(text, latest)
            start = _word_start(text, latest - _SHORTEST)
    yield start, end


def _word_start(text: str, offset: int) -> int:
    return max(text.rfind(space, offset - 100, offset) for space in " \n") + 1 or offset
