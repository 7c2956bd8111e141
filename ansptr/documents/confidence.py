"""The probability that an answer is right."""

import math

import numpy as np

from ansptr.documents.answers import Candidate

# A logistic regression on the tuning halves, which benchmarks/documents.py --fit prints.
_WEIGHTS = (-2.0, 0.2, 0.2, 2.0, 0.3, 0.0, 0.3)
_WIDEST_MARGIN = 4.0


def evidence(answer: Candidate, rival: Candidate | None) -> list[float]:
    """`rival` is the best of the other answers."""
    match, is_span = answer.match, answer.probability is not None
    return [
        1,
        match.relevance,
        answer.relevance,
        match.question.share_in(f"{match.hit.row.head} {match.hit.row.body}".split()),
        min(answer.score - rival.score, _WIDEST_MARGIN) if rival else _WIDEST_MARGIN,
        is_span,
        math.log((answer.probability or 0) + 0.01) if is_span else 0,
    ]


def confidences(answers: list[Candidate]) -> list[float]:
    """For answers in order, the best first. None is likelier than the one before it."""
    rivals = [answers[1] if answers[1:] else None, *[answers[0]] * (len(answers) - 1)]
    logits = np.array(list(map(evidence, answers, rivals))) @ _WEIGHTS
    return list((0.5 + 0.5 * np.tanh(np.minimum.accumulate(logits) / 2)).tolist())
