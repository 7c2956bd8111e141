"""Find a gold answer in its context, whatever its offset says."""

import re

from ansptr.formats.example import Gold

_NEIGHBOURHOOD = 100  # characters


def locate(answer: Gold, context: str, question: str) -> tuple[int, int] | None:
    """The answer's characters: where the file says, or else the match nearest to there.

    With no offset, it is the match that has most of the question's words around it.
    """
    text, claimed = answer.text.strip(), answer.start or 0
    if not text:
        return None
    if answer.start is not None and context.startswith(answer.text, claimed):
        start = context.index(text, claimed)
        return start, start + len(text)
    any_spacing = r"\s+".join(map(re.escape, text.split()))
    whole_words = rf"(?<!\w){any_spacing}(?!\w)"
    for pattern in (whole_words, f"(?i){whole_words}", any_spacing, f"(?i){any_spacing}"):
        spans = [match.span() for match in re.finditer(pattern, context)]
        if spans and answer.start is None:
            asked = _words(question)
            return max(spans, key=lambda span: len(asked & _words_around(span, context)))
        if spans:
            return min(spans, key=lambda span: abs(span[0] - claimed))
    return None


def _words_around(span: tuple[int, int], context: str) -> set[str]:
    return _words(context[max(0, span[0] - _NEIGHBOURHOOD) : span[1] + _NEIGHBOURHOOD])


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.lower()))
