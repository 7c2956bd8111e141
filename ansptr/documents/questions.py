"""What a question asks for, told from its wording, and the terms to search by."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

from ansptr.documents.index import Index
from ansptr.documents.terms import asking_term, question_terms

Kind = Literal["fact", "yes or no", "list", "explanation"]

_WH = r"(?:what|which|who|whom|whose|when|where|why|how)"
_AUXILIARY = r"(?:is|are|am|was|were|do|does|did|can|could|may|must|should|will|would|has|have)"
_PLURAL = r"(?!(?:is|was|does|has|its|this|\w+(?:ss|us|is))\b)\w{2,}s\b"
_POLITE = re.compile(
    rf"^(?:(?:can|could|would) you |please |do you know |does anyone know )*(?:tell me |show me )?(?={_WH}\b)"
)
_CLAUSE = re.compile(rf"(?<=[.,;:?!] )(?=(?:and |so |but )?(?:{_WH}|{_AUXILIARY})\b)")
_MEASURE = (
    "many|much|long|often|old|far|soon|big|large|small|fast|quickly|high|low|tall|wide|deep|heavy|early|late"
    "|frequently|hot|cold|warm"
)
_VALUE = (
    "default|max|maximum|min|minimum|limit|number|port|size|length|price|cost|fee|rate|date|deadline|version"
    "|speed|weight|address|amount|option|flag|variable"
)
# The first that fits decides.
_KINDS: tuple[tuple[Kind, str], ...] = (
    ("explanation", r"^(?:is there (?:a|any|some) way|explain|describe|define)\b"),
    ("yes or no", rf"^(?:{_AUXILIARY}(?:n't)?|can't|won't)\b"),
    ("fact", rf"\bhow (?:{_MEASURE})\b|\bwhat (?:percent\w*|proportion|fraction|share|number)\b"),
    ("list", r"\b(?:steps|stages|procedure)\b"),
    ("explanation", r"\b(?:how|why)\b|\bwhat (?:happens?|if|to do)\b|\b(?:difference|purpose)"),
    ("explanation", r"^what (?:do|does|can|should|must) .*\b(?:do|mean|(?:i|we|you) check)\b"),
    ("explanation", r"^what(?: is|'s) .*(?<!stand) for$|^when (?:should|would) (?:i|we|you)\b"),
    (
        "explanation",
        rf"^what(?: is|'s| are) (?!(?:the|my|our|your|its|.*\b(?:{_VALUE}))\b|.*'s )\S+(?: \S+)?$",
    ),
    ("explanation", r"^what(?: is|'s) an? \S+(?: \S+){0,2}$"),
    ("list", r"^(?:list|name)\b|^(?:what|which) (?:are|were)\b|^what information\b"),
    ("list", rf"^(?:what|which) (?:(?!{_AUXILIARY}\b)\S+ ){{0,2}}{_PLURAL} (?:{_AUXILIARY}|of)\b"),
    ("list", rf"^what {_AUXILIARY} .*\b(?:include|contain|need|require|bring)(?: (?:to|for|on) .*)?$"),
    ("fact", rf"\b(?:{_WH}s?|{_VALUE})\b"),  # keywords alone ask for a value if they name one
)


def kind_of(question: str) -> Kind:
    words = " ".join(question.lower().replace("’", "'").split()).rstrip("?!. ")
    clauses = _CLAUSE.split(words)  # "It will not start. What should I do?"
    asking = _POLITE.sub("", clauses[0] if re.match(r"(?:how|why|what|which|who)\b", words) else clauses[-1])
    return next((kind for kind, pattern in _KINDS if re.search(pattern, asking)), "explanation")


@dataclass(frozen=True)
class Question:
    text: str
    kind: Kind
    terms: list[str]  # in the question's order
    frequencies: dict[str, int]  # in passages
    weights: dict[str, float]  # inverse document frequencies, which add up to 1

    @classmethod
    def of(cls, text: str, index: Index) -> Self:
        terms, size = question_terms(text), index.size()
        frequencies = index.frequencies(dict.fromkeys(terms))
        # "time zone" is also "timezone"
        others = index.frequencies([asking_term(text), *(a + b for a, b in pairwise(terms))])
        rarity = {term: math.log(1 + (size + 10) / (count + 0.5)) for term, count in frequencies.items()}
        total = sum(rarity.values())
        frequencies |= {term: count for term, count in others.items() if count}
        return cls(text, kind_of(text), terms, frequencies, {t: r / total for t, r in rarity.items()})

    def found_in(self, terms: Iterable[str]) -> set[str]:
        """Its own terms among these."""
        present = set(terms)
        compounds = (term for a, b in pairwise(self.terms) if a + b in present for term in (a, b))
        return (present & self.weights.keys()).union(compounds)

    def share_in(self, terms: Iterable[str]) -> float:
        """How much of the question these terms hold, from 0 to 1."""
        return math.fsum(self.weights[term] for term in self.found_in(terms))

    def likeness(self, heading: str) -> float:
        """Near 1 if the heading is the question in other words: each holds the other's terms."""
        terms = {term for term in question_terms(heading) if not term.isdigit() or term in self.weights}
        return self.share_in(terms) * len(terms & self.frequencies.keys()) / max(1, len(terms))
