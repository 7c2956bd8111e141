"""The short spans that could answer a question of fact."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ansptr.documents.questions import Question
from ansptr.documents.search import Match
from ansptr.documents.sizes import Span, sentences
from ansptr.documents.terms import terms
from ansptr.span.reader import Reader

_SPANS = 16  # of each passage
# A reader says "not here" too readily on documents, so only this power of its belief in an answer counts.
_DOUBT = 0.4
_COLUMN = re.compile(r"(?:^|; )([^;:]{1,80}): ")
_LINE = re.compile(r"\S(?:.*\S)?")
_LONGEST_CELL = 100  # characters; in a longer one, the reader looks for the answer
_WANTS_NUMBER = re.compile(
    r"\bhow (?:many|much|long|old|far|soon|big|large|heavy|high)\b|\b(?:year|port|price|cost|percent\w*"
    r"|max(?:imum)?|min(?:imum)?|limit|number|size|weight|version|timeout)\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"\d|\b(?:zero|no|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif"
    r"|six|seven|eigh|nine)ty|(?:hundred|thousand|million|billion|dozen|hour|day|week|month|year)s?|half|free"
    r"|unlimited|twice|once)\b",
    re.IGNORECASE,
)
_WANTS_NAME = re.compile(
    r"(?:^|\b(?:what|which)(?:'s| is)? )(?:(?!(?:is|does|do|the)\b)\S+ |the ){0,2}"
    r"(?:option|flag|command|function|method|setting|variable|var|parameter|argument|property|exception"
    r"|address|url|file|directory|folder)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<!\w)-|\w[_./-]\w|[a-z][A-Z]|[A-Z]{2}|\w\(")
_DEFAULT = re.compile(
    r"(?:\b[Dd]efaults? to|\b[Dd]efault(?: \w+){0,2}? (?:is|of)|\b[Dd]efault:)\s+"
    r"(?!(?:the|an?|to|not|used|set)\b)"
    r"(\d+(?:[.,]\d+)*(?: ?(?:[kKMG]i?B|ms|%|(?:second|minute|hour|day|week|byte)s?))?|\S+?)"
    r"(?=[.,;)]*(?:\s|$))"
)
# What is left of a span's probability if it only repeats the question, or is not the sort of thing asked for.
_REPEATS = 0.05
_UNFIT = 0.15
_BY_LAYOUT = 0.7  # the probability of a cell or a term that the question points at


class Fact(NamedTuple):
    span: Span
    sentence: Span
    probability: float


def find_facts(question: Question, matches: list[Match], reader: Reader) -> Iterator[list[Fact]]:
    """For each match. A span stays inside one sentence, one line of code or one cell of a table."""
    contexts = [match.labelled(match.passage.text) for match in matches]
    found = reader.thorough().stream(((question.text, context) for context in contexts), _SPANS)
    for match, context, answers in zip(matches, contexts, found, strict=True):
        shift = match.passage.start + len(match.passage.text) - len(context)
        defaults = list(_asked_default(match))
        scale = (sum(each.score for each in answers) or 1) ** (_DOUBT - 1) * (_UNFIT if defaults else 1)
        read = (_fitted(match, each.start + shift, each.end + shift, each.score * scale) for each in answers)
        facts = [*filter(None, read), *_asked_cell(match), *_asked_term(match), *defaults]
        yield [
            f._replace(probability=f.probability * _fit(question, match.passage.cut(*f.span))) for f in facts
        ]


def _fitted(match: Match, start: int, end: int, probability: float) -> Fact | None:
    passage = match.passage
    part = passage.part_at(end - 1 if start < passage.start else start)
    whole = part.start, part.end
    if part.kind == "row":
        pieces = [cell for _, cell in _cells(match, *whole)]
    elif part.kind == "code":
        pieces = [
            (part.start + line.start(), part.start + line.end())
            for line in _LINE.finditer(passage.cut(*whole))
        ]
    else:
        pieces = sentences(passage, part)
    low, high = max(pieces, key=lambda piece: min(end, piece[1]) - max(start, piece[0]))
    if start >= high or low >= end:
        return None
    is_piece = part.kind in ("row", "code") or part == passage.term
    span = (low, high) if is_piece and high - low <= _LONGEST_CELL else (max(start, low), min(end, high))
    if part == passage.term:
        return Fact(span, sentences(passage, passage.parts[1])[0], probability)
    if part.kind == "row" and len(pieces) > 1 and span == _named_cell(match, pieces):
        probability *= _UNFIT
    return Fact(span, whole if is_piece else (low, high), probability)


def _cells(match: Match, start: int, end: int) -> list[tuple[str, Span]]:
    """A row reads as "column: value; column: value"."""
    columns = list(_COLUMN.finditer(match.passage.cut(start, end)))
    ends = [*(start + column.start() for column in columns), end]
    cells = [
        (column[1], (start + column.end(), high)) for column, high in zip(columns, ends[1:], strict=True)
    ]
    return [("", (start, ends[0]))] * (ends[0] > start) + cells


def _named_cell(match: Match, cells: list[Span]) -> Span | None:
    """The one that has most of the question. Of two, the longer is the description."""
    shares = {cell: match.question.share_in(terms(match.passage.cut(*cell)).split()) for cell in cells}
    return max((cell for cell in cells if shares[cell]), key=lambda c: (shares[c], c[1] - c[0]), default=None)


def _asked_cell(match: Match) -> Iterator[Fact]:
    """In the row that the question names, the cell of the column that it names, or else the row's first."""
    rows = [(part.start, part.end) for part in match.passage.parts if part.kind == "row"]
    if rows:
        row = max(rows, key=lambda row: match.question.share_in(terms(match.passage.cut(*row)).split()))
        cells = _cells(match, *row)
        named = _named_cell(match, [cell for _, cell in cells])
        others = [(match.question.likeness(column), cell) for column, cell in cells if cell != named]
        if named and others:
            likeness, cell = max(others, key=lambda other: other[0])
            if (likeness or len(others) == 1 or cell < named) and cell[1] - cell[0] <= _LONGEST_CELL:
                yield Fact(cell, row, _BY_LAYOUT if likeness else _BY_LAYOUT / 2)


def _asked_term(match: Match) -> Iterator[Fact]:
    """To "Which option does this?", the option that stands above the text."""
    passage = match.passage
    if (term := passage.term) and _WANTS_NAME.search(match.question.text):
        yield Fact((term.start, term.end), sentences(passage, passage.parts[1])[0], _BY_LAYOUT)


def _asked_default(match: Match) -> Iterator[Fact]:
    """A stated default. A passage's only one is about all of it, and one of several about its sentence."""
    passage, row = match.passage, match.hit.row
    if "default" not in match.question.weights:
        return
    spans = (sentence for part in passage.parts for sentence in sentences(passage, part))
    stated = {sentence: found for sentence in spans if (found := _DEFAULT.search(passage.cut(*sentence)))}
    for sentence, found in stated.items():
        about = row.body if len(stated) == 1 else terms(found.string)
        share = match.question.share_in(f"{row.head} {about}".split())
        yield Fact((sentence[0] + found.start(1), sentence[0] + found.end(1)), sentence, _BY_LAYOUT * share)


def _fit(question: Question, text: str) -> float:
    own = set(terms(text).split())
    if not any(map(str.isalnum, text)) or (
        own and own <= question.frequencies.keys() and not _NAME.search(text)
    ):
        return _REPEATS
    wanted = (
        _NAME
        if _WANTS_NAME.search(question.text)
        else _NUMBER
        if _WANTS_NUMBER.search(question.text)
        else None
    )
    repeated = 0 if _NAME.search(text) else len(own & question.weights.keys()) / max(len(own), 1)
    return (_UNFIT if wanted and not wanted.search(text) else 1) * _REPEATS**repeated
