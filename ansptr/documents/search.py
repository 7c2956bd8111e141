"""Find the passages that answer a question: by words and vectors, and then with the cross-encoder."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.documents.index import Hit, Index
from ansptr.documents.passages import Passage
from ansptr.documents.questions import Question
from ansptr.documents.terms import asking_term, terms
from ansptr.documents.vectors import PassageVectors
from ansptr.text.passages import sentence_spans

_POOL = 150  # passages that FTS5 hands over
_NEAREST = 30  # that the vectors add
_COSINE_WEIGHT = 4.0  # against the words' score
_POSTINGS = 40_000  # FTS5 scores no more passages than about this, so the commonest terms are left out
_NEAR = 12  # terms
# The cross-encoder reads the first few whole. Unless one of those will do, it skims more, and reads the best.
_READ_FIRST = 8
_WILL_DO = 5.0
_ASKED = 8.0  # the least relevance of a passage whose heading is the question
_SKIMMED = 22
_READ_AFTER = 3
_SKIM = 170  # characters
_WORDS_WEIGHT = 2.5  # what a point of the words' score adds to the cross-encoder's
_LONGEST_HEADING = 90
_NUMBERING = re.compile(r"^(?:(?:Chapter|Table) )?\d+\.(?:\d+\.?)* ")


@dataclass
class Match:
    question: Question
    hit: Hit
    words: float = 0.0  # how well its words match
    cosine: float = 0.0  # of its vector and the question's, if there are vectors
    relevance: float = 0.0  # the cross-encoder's logit

    @cached_property
    def passage(self) -> Passage:
        return self.hit.passage

    @cached_property
    def headings(self) -> tuple[str, ...]:
        title, headings = self.hit.file.title, self.passage.headings
        is_repeated = any(heading in title for heading in headings[:1])
        return headings if is_repeated or not title else (title, *headings)

    @cached_property
    def label(self) -> str:
        """Where the passage stands, for a model. Words of the file's name count if the question has them."""
        headings = [*self.headings[:-2][:1], *self.headings[-2:], self.passage.caption]
        label = ". ".join(_brief(each) for each in headings if each)
        unsaid = self.question.found_in(self.hit.row.head.split()).difference(terms(label).split())
        said = [word for word in self.question.text.split() if not unsaid.isdisjoint(terms(word).split())]
        return ". ".join(filter(None, [" ".join(dict.fromkeys(said)).strip("?"), label]))

    @property
    def score(self) -> float:
        return self.relevance + _WORDS_WEIGHT * self.words

    def labelled(self, text: str) -> str:
        return f"{self.label}: {text}" if self.label else text


def candidates(
    question: Question, index: Index, count: int, files: Sequence[str] | None, vectors: PassageVectors | None
) -> list[Match]:
    """The passages whose words and vectors match best, in order. Copies of an earlier one come last."""
    searched, postings = [], 0
    for term, frequency in sorted(question.frequencies.items(), key=lambda each: each[1]):
        if frequency and (postings + frequency <= _POSTINGS or postings < 10 * _POOL or files is not None):
            searched.append(term)
            postings += frequency
    matches = [Match(question, hit) for hit in index.search(searched, max(count, _POOL), files)]
    if vectors:
        allowed = None if files is None else index.ids_of(files)
        nearest, cosines = vectors.compare(question.text, _NEAREST, allowed)
        others = index.passages_with(sorted(set(nearest).difference(match.hit.id for match in matches)))
        matches += [Match(question, hit) for hit in others if allowed is None or hit.file_id in allowed]
        for match in matches:
            match.cosine = vectors.cosine(match.hit, cosines)
    for match in matches:
        match.words = _words_score(match)
    matches.sort(key=lambda m: (-m.words - _COSINE_WEIGHT * m.cosine, m.hit.file.path, m.hit.id))
    first = {match.passage.text: match for match in reversed(matches)}
    matches.sort(key=lambda match: first[match.passage.text] is not match)
    return matches[: max(count, _READ_FIRST + _SKIMMED)]


def rerank(matches: list[Match], count: int, encoder: CrossEncoder) -> list[Match]:
    """At least `count` of them, if there are so many, with the best first."""
    read = _read(matches[: max(count, _READ_FIRST)], encoder)
    rest = matches[len(read) :]
    if rest and max(match.relevance for match in read) < _WILL_DO:
        scores = encoder.score((match.question.text, match.labelled(_skim(match))) for match in rest)
        for match, score in zip(rest, scores.tolist(), strict=True):
            match.relevance = score
        read += _read(sorted(rest, key=lambda match: -match.score)[:_READ_AFTER], encoder)
    return sorted(read, key=lambda match: -match.score)


def _brief(heading: str) -> str:
    heading = _NUMBERING.sub("", heading).rstrip(".:")
    return heading if len(heading) <= _LONGEST_HEADING else heading[:_LONGEST_HEADING].rsplit(" ", 1)[0]


def _read(matches: list[Match], encoder: CrossEncoder) -> list[Match]:
    scores = encoder.score((match.question.text, match.labelled(match.passage.text)) for match in matches)
    for match, score in zip(matches, scores.tolist(), strict=True):
        match.relevance = max(score, _ASKED) if _is_asked_by_heading(match) else score
    return matches


def _is_asked_by_heading(match: Match) -> bool:
    """The cross-encoder makes little of an answer that repeats none of its heading's words."""
    heading, question = match.headings[-1] if match.headings else "", match.question
    is_alike = heading.endswith("?") and asking_term(heading) == asking_term(question.text)
    return is_alike and question.likeness(heading) > 0.9


def _skim(match: Match) -> str:
    """From the sentence that has most of what the headings lack."""
    text, head = match.passage.text, match.hit.row.head.split()
    shares = {a: match.question.share_in(head + terms(text[a:b]).split()) for a, b in sentence_spans(text)}
    start = max(shares, key=shares.__getitem__, default=0)
    return text[start : start + _SKIM]


def _words_score(match: Match) -> float:
    """BM25F, with more for terms that stand close or in order, and for a heading like the question."""
    question, row = match.question, match.hit.row
    head, body, weights = question.found_in(row.head.split()), row.body.split(), question.weights
    counts = Counter(question.found_in(body)) | Counter(body)
    often = {term: counts[term] / (0.5 + len(body) / 100) + 1.5 * (term in head) for term in weights}
    bm25 = sum(weights[term] * 2.2 * count / (count + 1.2) for term, count in often.items())
    windows = [body[at : at + _NEAR] for at, term in enumerate(body) if term in weights]
    near = max(
        sum(w for term, w in weights.items() if term in head or term in each) for each in [[], *windows]
    )
    text = f" {row.head} | {row.body} "
    in_order = sum(min(weights[a], weights[b]) for a, b in pairwise(question.terms) if f" {a} {b} " in text)
    heading = match.headings[-1] if match.headings else ""
    likeness = question.likeness(heading)
    return bm25 + near + 0.4 * in_order + 0.5 * likeness + likeness**2 * heading.endswith("?")
