"""The short spans that could answer a question of fact."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from ansptr.documents.questions import Question
from ansptr.documents.search import Match
from ansptr.documents.sizes import Span, sentences
from ansptr.documents.terms import terms
from ansptr.span.reader import Reader

_SPANS = 16  # of each passage
_COLUMN = re.compile(r"(?:^|; )([^;:]{1,80}): ")
_LONGEST_CELL = 100  # characters; in a longer one, the reader looks for the answer
_WANTS_NUMBER = re.compile(
    r"\bhow (?:many|much|long|old|far|soon|big|large|heavy|high)\b|\b(?:year|port|price|cost|percent\w*"
    r"|max(?:imum)?|min(?:imum)?|limit|number|size|weight)\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"\d|\b(?:zero|no|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif"
    r"|six|seven|eigh|nine)ty|(?:hundred|thousand|million|billion|dozen|hour|day|week|month|year)s?|half|free"
    r"|unlimited|twice|once)\b",
    re.IGNORECASE,
)
_UNFIT = 0.05  # what is left of the probability of a span that only repeats the question, or lacks its number
_NAMED_CELL = 0.7


class Fact(NamedTuple):
    span: Span
    sentence: Span
    probability: float


def find_facts(question: Question, matches: list[Match], reader: Reader) -> Iterator[list[Fact]]:
    """For each match. A span stays inside one sentence, or one cell of a table."""
    contexts = [match.labelled(match.passage.text) for match in matches]
    found = reader.stream(((question.text, context) for context in contexts), _SPANS)
    for match, context, answers in zip(matches, contexts, found, strict=True):
        passage, facts = match.passage, []
        shift = passage.start + len(passage.text) - len(context)
        for answer in answers:
            start, end = answer.start + shift, answer.end + shift
            part = passage.part_at(end - 1 if start < passage.start else start)
            is_row = part.kind == "row"
            pieces = (
                [cell for _, cell in _cells(match, part.start, part.end)]
                if is_row
                else sentences(passage, part)
            )
            low, high = max(pieces, key=lambda piece: min(end, piece[1]) - max(start, piece[0]))
            if start < high and low < end:
                span = (
                    (low, high)
                    if is_row and high - low <= _LONGEST_CELL
                    else (max(start, low), min(end, high))
                )
                probability = answer.score * _fit(question, passage.cut(*span))
                facts.append(Fact(span, (part.start, part.end) if is_row else (low, high), probability))
        yield [*facts, *_asked_cells(match)]


def _cells(match: Match, start: int, end: int) -> list[tuple[str, Span]]:
    """A row reads as "column: value; column: value"."""
    columns = list(_COLUMN.finditer(match.passage.cut(start, end)))
    ends = [*(start + column.start() for column in columns), end]
    cells = [
        (column[1], (start + column.end(), high)) for column, high in zip(columns, ends[1:], strict=True)
    ]
    return [("", (start, ends[0]))] * (ends[0] > start) + cells


def _asked_cells(match: Match) -> Iterator[Fact]:
    """In the row that the question names best, the cells that it does not name itself."""
    question, passage = match.question, match.passage
    rows = [(part.start, part.end) for part in passage.parts if part.kind == "row"]
    if not rows:
        return
    row = max(rows, key=lambda row: question.share_in(terms(passage.cut(*row)).split()))
    cells = _cells(match, *row)
    named = [question.share_in(terms(passage.cut(*cell)).split()) for _, cell in cells]
    key = named.index(max(named))
    others = [(question.likeness(column), cell) for i, (column, cell) in enumerate(cells) if i != key]
    if named[key] and others:
        likeness, cell = max(others, key=lambda other: other[0])
        if (likeness or len(others) == 1 or key) and cell[1] - cell[0] <= _LONGEST_CELL:
            yield Fact(cell, row, _NAMED_CELL * _fit(question, passage.cut(*cell)) * (1 if likeness else 0.5))


def _fit(question: Question, text: str) -> float:
    own = set(terms(text).split())
    repeats = bool(own) and own <= question.frequencies.keys()
    lacks_number = _WANTS_NUMBER.search(question.text) and not _NUMBER.search(text)
    return math.prod(
        [_UNFIT if repeats or not re.search(r"\w", text) else 1, 3 * _UNFIT if lacks_number else 1]
    )
