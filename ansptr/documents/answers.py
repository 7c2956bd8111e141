"""From the best passages to ranked answers of the right size."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.documents.facts import Fact, find_facts
from ansptr.documents.index import Index
from ansptr.documents.passages import Passage, joined
from ansptr.documents.questions import Question
from ansptr.documents.search import Match
from ansptr.documents.sizes import Span, section_opening, sentences, widened
from ansptr.documents.terms import terms
from ansptr.span.reader import Reader

_SENTENCES_READ = 5  # by the cross-encoder
_REACH = 2  # passages on each side that an answer may spread into
_SHARE_WEIGHT = 3.0
_SENTENCE_WEIGHT = 0.5
_READER_WEIGHT = 1.0
_LEAST_PROBABILITY = 1e-4
_SURE_OF_SPAN = 0.02
_SAME_AS_HEADING = 0.6


@dataclass
class Candidate:
    match: Match
    sentence: Span
    share: float  # of the question, in the sentence and its headings
    relevance: float  # the cross-encoder's logit for the sentence
    span: Span
    probability: float | None = None  # the reader's, where the span is its own
    score: float = 0.0
    section: Passage | None = None  # holds the span, if that may leave the match's passage

    @property
    def passage(self) -> Passage:
        return self.section or self.match.passage

    @property
    def text(self) -> str:
        return self.passage.cut(*self.span)


def best_answers(
    question: Question, matches: list[Match], index: Index, reader: Reader, encoder: CrossEncoder
) -> Iterator[Candidate]:
    """Best first. They do not overlap, and no two say the same."""
    each_match = [list(_sentences(match)) for match in matches]
    facts: list[list[Fact]] = [[] for _ in matches]
    if question.kind == "fact":
        facts = list(find_facts(question, matches, reader))
    spans = []
    for candidates, found in zip(each_match, facts, strict=True):
        # A reader that never learnt "not here" gives scores that hold only within one passage.
        scale = 1 if reader.source.decoding.has_null else max((f.probability for f in found), default=1)
        spans.append((candidates, found, scale))
        for candidate in candidates if question.kind == "fact" else ():
            held = sum(fact.probability for fact in found if fact.sentence == candidate.sentence)
            candidate.probability = min(1, held / (scale or 1))
    ranked = sorted((c for candidates in each_match for c in candidates), key=lambda c: -_score(c))
    read = [c for c in ranked[:_SENTENCES_READ] if c.text != c.match.passage.text]
    for candidate in ranked:
        candidate.relevance = candidate.match.relevance
    scores = encoder.score((question.text, c.match.labelled(c.text)) for c in read)
    for candidate, score in zip(read, scores.tolist(), strict=True):
        candidate.relevance = score
    least = min(c.relevance - c.match.relevance for c in ranked[:_SENTENCES_READ])
    for candidate in ranked[_SENTENCES_READ:]:
        candidate.relevance = candidate.match.relevance + min(least, 0) - 2
    if question.kind == "fact":
        ranked = _added_up(
            [c for candidates, found, scale in spans for c in _spans(candidates, found, scale)]
        )
    else:
        for candidate in ranked:
            candidate.score = _score(candidate)
    taken: list[Candidate] = []
    said = set()
    for candidate in sorted(ranked, key=lambda c: -c.score):
        if not any(_overlap(candidate, other) for other in taken):
            _size(candidate, index)
            if _words(candidate.text) not in said and not any(_overlap(candidate, other) for other in taken):
                taken.append(candidate)
                said.add(_words(candidate.text))
                yield candidate


def _sentences(match: Match) -> Iterator[Candidate]:
    passage, head = match.passage, match.hit.row.head.split()
    for part in passage.parts:
        for span in sentences(passage, part):
            own = terms(passage.cut(*span)).split()
            share = (3 * match.question.share_in(head + own) + match.question.share_in(own)) / 4
            yield Candidate(match, span, share, match.relevance, span)


def _score(candidate: Candidate) -> float:
    score = candidate.match.score + _SHARE_WEIGHT * candidate.share
    score += _SENTENCE_WEIGHT * (candidate.relevance - candidate.match.relevance)
    if candidate.probability is not None:
        score += _READER_WEIGHT * math.log(candidate.probability + _LEAST_PROBABILITY)
    return score


def _spans(candidates: list[Candidate], facts: list[Fact], scale: float) -> Iterator[Candidate]:
    for candidate in candidates:
        own = [fact for fact in facts if fact.sentence == candidate.sentence]
        for fact in own or [Fact(candidate.sentence, candidate.sentence, 0)]:
            found = replace(candidate, span=fact.span, probability=fact.probability / (scale or 1))
            yield replace(found, score=_score(found), probability=fact.probability)


def _added_up(candidates: list[Candidate]) -> list[Candidate]:
    """The same answer in several places is one answer, and a likelier one."""
    same = defaultdict(list)
    for candidate in sorted(candidates, key=lambda c: -c.score):
        same[_words(candidate.text)].append(candidate)
    for best, *others in same.values():
        close = sum(c.probability or 0 for c in others if c.match.score > best.match.score - 2)
        best.probability = min(1, (best.probability or 0) + close)
        best.score = float(np.logaddexp.reduce([c.score for c in (best, *others)]))
    return [best for best, *_ in same.values()]


def _size(candidate: Candidate, index: Index) -> None:
    match, question = candidate.match, candidate.match.question
    heading = match.passage.headings[-1] if match.passage.headings else ""
    is_asked = question.likeness(heading) >= _SAME_AS_HEADING
    is_asked &= heading.endswith("?") or question.kind in ("explanation", "list")
    if (candidate.probability or 0) >= _SURE_OF_SPAN and not is_asked:
        return
    section, opens = _section(match, index)
    candidate.section, candidate.probability = section, None
    opening = section_opening(section)
    if is_asked and opens and (heading.endswith("?") or candidate.sentence[1] <= opening[1]):
        candidate.span = opening
    else:
        candidate.span = widened(section, candidate.sentence, question)


def _section(match: Match, index: Index) -> tuple[Passage, bool]:
    """The passage with its neighbours under the same heading, and whether those open the section."""
    near = {hit.id - match.hit.id: hit.passage for hit in index.around(match.hit, _REACH)} | {
        0: match.passage
    }
    first = last = 0
    while first - 1 in near and near[first - 1].headings == match.passage.headings:
        first -= 1
    while last + 1 in near and near[last + 1].headings == match.passage.headings:
        last += 1
    return joined([near[at] for at in range(first, last + 1)]), bool(near[first].lead.strip())


def _overlap(one: Candidate, other: Candidate) -> bool:
    same_file = one.match.hit.file_id == other.match.hit.file_id
    return same_file and one.span[0] < other.span[1] and other.span[0] < one.span[1]


def _words(text: str) -> str:
    return re.sub(r"^(?:the|an?) ", "", " ".join(text.casefold().split())).strip('."“”') or text
