"""What a collection gives back: an answer with its place, and a document as a reader sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from ansptr.choice.ranker import Matched
from ansptr.documents.answers import Candidate
from ansptr.documents.index import Hit
from ansptr.documents.sizes import sentences
from ansptr.formats.predictions import Answer

LIKELY = 0.1


@dataclass(frozen=True)
class Finding(Answer):
    """`text` is what a reader sees. `start` and `end` locate it in the file, where it may have markup."""

    source: str
    line: int | None
    page: int | None
    sentence: str  # has the text at `start - sentence_start`
    sentence_start: int
    passage: str = field(repr=False)
    passage_offset: int  # of the text in `passage`
    document_offset: int  # of the text in `Documents.text(source)`
    headings: tuple[str, ...]  # outermost first
    metadata: Mapping[str, Any] = field(hash=False)
    is_likely: bool  # otherwise it is only a guess
    stored_question: str | None = None  # the one that matched, if the answer is an FAQ's

    def as_json(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return values | {"headings": list(self.headings)}


class Source(NamedTuple):
    """A document that is indexed."""

    source: str
    title: str
    passages: int
    metadata: Mapping[str, Any]


def finding_of(answer: Candidate, score: float, source: str, metadata: Mapping[str, Any]) -> Finding:
    passage, (start, end) = answer.passage, answer.span
    place = passage.locate(start, end)
    touched = [(a, b) for part in passage.parts for a, b in sentences(passage, part) if start < b and a < end]
    low, high = (
        min(start, touched[0][0]),
        max(end, touched[-1][1], answer.sentence[1] * (answer.section is None)),
    )
    own = answer.match.passage
    first, last = min(low, own.start), max(high, own.start + len(own.text))
    return Finding(
        text=answer.text,
        start=place.start,
        end=place.end,
        score=score,
        source=source,
        line=place.line,
        page=place.page,
        sentence=passage.cut(low, high),
        sentence_start=place.start - (start - low),
        passage=passage.cut(first, last),
        passage_offset=start - first,
        document_offset=start,
        headings=answer.match.headings,
        metadata=dict(metadata),
        is_likely=score >= LIKELY,
    )


def finding_of_entry(entry: Matched, hit: Hit, source: str) -> Finding:
    passage = hit.passage
    place = passage.locate(passage.start, passage.start + len(passage.text))
    return Finding(
        text=entry.text,
        start=place.start,
        end=place.end,
        score=entry.score,
        source=source,
        line=place.line,
        page=place.page,
        sentence=entry.text,
        sentence_start=place.start,
        passage=entry.text,
        passage_offset=0,
        document_offset=passage.start,
        headings=passage.headings,
        metadata={},
        is_likely=entry.is_likely,
        stored_question=entry.stored_question,
    )
