"""Widen the sentence that answers to the size that its question asks for."""

import re
from itertools import takewhile

from ansptr.documents.passages import Part, Passage
from ansptr.documents.questions import Kind, Question
from ansptr.documents.terms import terms
from ansptr.text.passages import sentence_spans

Span = tuple[int, int]

# In characters. An answer passes them only to end its sentence.
_LONGEST = 750
_LONGEST_LIST = 1500
_LONGEST_PARAGRAPH = 450
_SHORT_SENTENCE = 25
_FULL_SENTENCE = 150
_INTRODUCES = re.compile(r"(?::|\b(?:following|follows|below)\.)$")


def sentences(passage: Passage, part: Part) -> list[Span]:
    """A table's row and a piece of code are not split."""
    if part.kind in ("row", "code"):
        return [(part.start, part.end)]
    return [(part.start + a, part.start + b) for a, b in sentence_spans(passage.cut(part.start, part.end))]


def section_opening(section: Passage) -> Span:
    """The text under a heading, as far as it is short."""
    first = section.parts[0]
    parts = [part for part in section.parts if part.end - first.start <= _LONGEST] or [first]
    listed = whole_list(section, parts[-1])
    if listed and listed[1] - first.start <= _LONGEST_LIST:
        return _span(parts)[0], max(listed[1], parts[-1].end)
    while len(parts) > 1 and _INTRODUCES.search(section.cut(parts[-1].start, parts[-1].end)):
        parts.pop()
    return _span(parts)


def whole_list(section: Passage, part: Part) -> Span | None:
    """The list or table that a part is in or introduces, as far as it is short and reaches that part."""
    group = [each for each in section.parts if part.group and each.group == part.group]
    group = list(takewhile(lambda each: each.end - group[0].start <= _LONGEST_LIST, group))
    if len(group) < 2 or part not in group:
        return None
    start, end = _span(group)
    return max(start, sentences(section, group[0])[-1][0]) if group[0].kind == "paragraph" else start, end


def widened(section: Passage, sentence: Span, question: Question) -> Span:
    (start, end), kind = sentence, question.kind
    part = section.part_at(start)
    own, index = sentences(section, part), section.parts.index(part)
    later = [b for _, b in own if b > end]
    is_question = section.cut(start, end).endswith("?")
    if is_question and not later and section.parts[index + 1 :]:  # the answer stands under it
        following = section.parts[index + 1]
        return widened(section, sentences(section, following)[0], question)
    leads_on = not later and bool(_INTRODUCES.search(section.cut(start, end)))
    if (listed := whole_list(section, part)) and _wants_list(part, kind, leads_on):
        intro = section.part_at(listed[0])
        news = set(terms(section.cut(min(start, listed[0]), intro.end)).split()) - question.weights.keys()
        if intro.kind == "paragraph" and len(news) < 2:  # it only repeats the question
            return _span([section.part_at(intro.end)])[0], listed[1]
        return min(start, listed[0]), listed[1]
    if kind == "explanation" and part.end - part.start <= _LONGEST_PARAGRAPH:
        start, end = part.start, part.end
    elif later and (
        is_question or end - start < (_FULL_SENTENCE if kind == "explanation" else _SHORT_SENTENCE)
    ):
        end = later[0]
    if end == part.end and (kind == "explanation" or leads_on):
        end = _with_examples(section, index, start)
    before = section.parts[index - 1] if index else None
    if kind == "explanation" and before and before == section.term and end - before.start <= _LONGEST:
        return before.start, end
    if kind == "explanation" and before and before.kind != "code" and part.kind == "code":
        opening = (
            before.start if end - before.start <= _LONGEST_PARAGRAPH else sentences(section, before)[-1][0]
        )
        start = opening if end - opening <= _LONGEST else start
    return start, end


def _wants_list(part: Part, kind: Kind, leads_on: bool) -> bool:
    if kind == "explanation" and part.kind != "row":
        return part.marker != "-" or part.end - part.start < 100  # a long bullet stands by itself
    return leads_on or (kind == "list" and part.kind != "row")


def _with_examples(section: Passage, index: int, start: int) -> int:
    """The end of the code that follows a part, or of whatever it introduces."""
    last = section.parts[index]
    for part in section.parts[index + 1 :]:
        is_introduced = _INTRODUCES.search(section.cut(last.start, last.end))
        if part.end - start > _LONGEST or not (is_introduced or part.kind == "code" != last.kind):
            break
        last = part
    return last.end


def _span(parts: list[Part]) -> Span:
    marker = parts[0].marker
    return parts[0].start - (len(marker) + 1 if marker else 0), parts[-1].end
