"""From the best passages to ranked answers of the right size."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, repeat

import numpy as np

from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.documents.facts import Fact, find_facts
from ansptr.documents.index import Hit
from ansptr.documents.passages import Passage, joined
from ansptr.documents.search import Match
from ansptr.documents.sizes import Span, section_opening, sentences, widened
from ansptr.documents.terms import terms
from ansptr.span.reader import Reader

Around = Callable[[Hit, int], list[Hit]]

_REACH = 2  # passages on each side that an answer may spread into
_SHARE_WEIGHT = 4.0  # what a sentence that has all of the question adds to its passage's score
_READER_WEIGHTS = {"fact": 1.0, "list": 0.3}  # for the log of its probability; other kinds need no reader
_DOUBTFUL = 0.0  # if no passage is more relevant than this, sentences are ranked alone
_SENTENCES_READ = 8
_SENTENCE_WEIGHT = 0.5
_LEAST_PROBABILITY = 1e-3
_SURE_OF_SPAN = {"fact": 0.2, "list": 0.5}  # below this, the span's whole sentence is the answer
_AS_GOOD = 2.0  # passages whose scores differ by less
_SAME_AS_HEADING = 0.6


@dataclass
class Candidate:
    match: Match
    sentence: Span
    span: Span
    relevance: float  # the cross-encoder's logit for the passage, or for the sentence if that is higher
    score: float
    probability: float | None = None  # the reader's, of the span or of one in it
    section: Passage | None = None  # set once the span has been widened

    @property
    def passage(self) -> Passage:
        return self.section or self.match.passage

    @property
    def text(self) -> str:
        return self.passage.cut(*self.span)


def best_answers(
    matches: list[Match], around: Around, reader: Reader, encoder: CrossEncoder
) -> Iterator[Candidate]:
    """Best first. They do not overlap, and no two say the same."""
    if not matches:
        return
    question = matches[0].question
    each_match = [list(_sentences(match)) for match in matches]
    ranked = sorted(chain.from_iterable(each_match), key=lambda c: -c.score)
    if matches[0].relevance < _DOUBTFUL:
        _read_alone(ranked, encoder)
    if question.kind in _READER_WEIGHTS:
        pairs = zip(each_match, find_facts(question, matches, reader), strict=True)
        ranked = _added_up([c for pair in pairs for c in _spans(*pair, reader.source.decoding.has_null)])
    taken: dict[int, list[Span]] = defaultdict(list)
    said = set()
    for candidate in sorted(ranked, key=lambda c: -c.score):
        in_file = taken[candidate.match.hit.file_id]
        if not _overlaps(candidate.span, in_file):
            _size(candidate, around)
            if _words(candidate.text) not in said and not _overlaps(candidate.span, in_file):
                in_file.append(candidate.span)
                said.add(_words(candidate.text))
                yield candidate


def _sentences(match: Match) -> Iterator[Candidate]:
    passage, question, head = match.passage, match.question, match.hit.row.head.split()
    for part in passage.parts[bool(passage.term) :]:
        for span in sentences(passage, part):
            own = terms(passage.cut(*span)).split()
            share = (3 * question.share_in(head + own) + question.share_in(own)) / 4
            yield Candidate(match, span, span, match.relevance, match.score + _SHARE_WEIGHT * share)


def _read_alone(ranked: list[Candidate], encoder: CrossEncoder) -> None:
    """A passage on several topics scores low, though one of its sentences may answer in other words."""
    read = ranked[:_SENTENCES_READ]
    scores = encoder.score((c.match.question.text, c.match.labelled(c.text)) for c in read).tolist()
    gains = [score - c.match.relevance for c, score in zip(read, scores, strict=True)]
    for candidate, gain in zip(ranked, chain(gains, repeat(min(0, *gains))), strict=False):
        candidate.relevance += max(gain, 0)
        candidate.score += _SENTENCE_WEIGHT * gain


def _spans(candidates: list[Candidate], facts: list[Fact], has_null: bool) -> Iterator[Candidate]:
    # A reader that never learnt "not here" gives scores that hold only within one passage.
    scale = 1 if has_null else max((fact.probability for fact in facts), default=0) or 1
    for sentence in candidates:
        weight = _READER_WEIGHTS[sentence.match.question.kind]
        held = [fact for fact in facts if fact.sentence == sentence.span]
        for span, _, probability in held or [Fact(sentence.span, sentence.span, 0)]:
            reading = weight * math.log(probability / scale + _LEAST_PROBABILITY)
            yield replace(sentence, span=span, probability=probability, score=sentence.score + reading)


def _added_up(candidates: list[Candidate]) -> list[Candidate]:
    """The same answer in several places is one answer, and a likelier one."""
    same = defaultdict(list)
    for candidate in sorted(candidates, key=lambda c: -c.score):
        same[_words(candidate.text)].append(candidate)
    for best, *others in same.values():
        close = sum(c.probability or 0 for c in others if c.match.score > best.match.score - _AS_GOOD)
        best.probability = min(1, (best.probability or 0) + close)
        best.score = float(np.logaddexp.reduce([c.score for c in (best, *others)]))
    return [best for best, *_ in same.values()]


def _size(candidate: Candidate, around: Around) -> None:
    match, question = candidate.match, candidate.match.question
    heading = match.passage.headings[-1] if match.passage.headings else ""
    is_asked = question.likeness(heading) >= _SAME_AS_HEADING
    is_asked &= heading.endswith("?") or question.kind in ("explanation", "list")
    part = match.passage.part_at(candidate.sentence[0])
    is_listed = question.kind == "list" and part.group and part.kind != "row"
    if (candidate.probability or 0) >= _SURE_OF_SPAN.get(question.kind, 1) and not (is_asked or is_listed):
        return
    candidate.section = section = _section(match, around)
    opening = section_opening(section)
    if is_asked and section.opens and (heading.endswith("?") or candidate.sentence[1] <= opening[1]):
        candidate.span, candidate.probability = opening, None
    else:
        candidate.span = widened(section, candidate.sentence, question)
        if is_listed:  # the reader's doubt is about which item, and all are given
            candidate.probability = None


def _section(match: Match, around: Around) -> Passage:
    """The passage with its neighbours under the same heading."""
    near = {hit.id - match.hit.id: hit.passage for hit in around(match.hit, _REACH)} | {0: match.passage}
    first = last = 0
    while first - 1 in near and not near[first].opens:
        first -= 1
    while last + 1 in near and not near[last + 1].opens:
        last += 1
    return joined([near[at] for at in range(first, last + 1)])


def _overlaps(span: Span, others: list[Span]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)


def _words(text: str) -> str:
    return re.sub(r"^(?:the|an?) ", "", " ".join(text.casefold().split())).strip('."“”') or text
