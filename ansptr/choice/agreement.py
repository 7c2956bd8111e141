"""Candidates that state the same answer support each other.

A reader finds the answers in the likeliest candidates, which vote for those words. Each candidate gains by
the share of the votes that its words have. That helps where several sources are asked one factual question.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ansptr.choice.scorers import CROSS_SHORTLIST, Scorer
from ansptr.formats.example import Example
from ansptr.span.reader import Reader
from ansptr.store.files import Array
from ansptr.text.bm25 import WORD, term

_TEMPERATURE = 2.0  # of the scores, as a candidate's say in the vote
_VOTERS = 10
_ANSWERS_EACH = 3
_CHARACTERS = 2400  # of a candidate; about what a cross-encoder reads


@dataclass(frozen=True)
class AgreementScorer:
    scorer: Scorer
    reader: Reader
    weight: float

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        scores = self.scorer(examples)
        shares = vote_shares(self.reader, examples, scores)
        return [own + self.weight * share for own, share in zip(scores, shares, strict=True)]


def vote_shares(reader: Reader, examples: Sequence[Example], scores: Sequence[Array]) -> list[Array]:
    """From 0 to 1 for each candidate. A story's candidates are rival answers, and get none."""
    orders = [
        np.argsort(-own, kind="stable")[: 0 if example.context.strip() else CROSS_SHORTLIST]
        for example, own in zip(examples, scores, strict=True)
    ]
    voters = (
        (example.question, example.candidates[i][:_CHARACTERS])
        for example, order in zip(examples, orders, strict=True)
        for i in order[:_VOTERS]
    )
    answers, shares = reader.stream(voters, _ANSWERS_EACH), []
    for example, own, order in zip(examples, scores, orders, strict=True):
        asked, votes = _terms(example.question), defaultdict[str, float](float)
        for say in np.exp((own[order[:_VOTERS]] - own.max()) / _TEMPERATURE):
            for answer in next(answers):
                for word in (words := _terms(answer.text) - asked):
                    votes[word] += say * answer.score / len(words)
        gained = np.zeros(len(own))
        for i in order:
            gained[i] = sum(votes[word] for word in sorted(_terms(example.candidates[i]) & votes.keys()))
        shares.append(gained / max(sum(sorted(votes.values())), 1e-9))
    return shares


def _terms(text: str) -> set[str]:
    return set(map(term, WORD.findall(text[:_CHARACTERS]))) - {""}
