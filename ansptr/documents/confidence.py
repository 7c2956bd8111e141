"""The probability that an answer is right."""

import numpy as np

from ansptr.documents.answers import Candidate
from ansptr.documents.terms import terms

# A logistic regression on the tuning halves, which `benchmarks/documents.py --fit` prints.
_WEIGHTS = (-0.93, 0.19, 0.67, 0.47, 1.87, -1.72, -0.19)
_WIDEST_MARGIN = 2.0  # in a short text, even a wrong answer is far ahead of the next
_MOST_GAIN = 4.0


def evidence(answer: Candidate, rival: Candidate | None) -> list[float]:
    """`rival` is the best of the other answers."""
    match, question = answer.match, answer.match.question
    lacking = question.weights.keys() - question.found_in(
        f"{match.hit.row.head} {match.hit.row.body}".split()
    )
    return [
        1,
        match.relevance,
        min(answer.relevance - match.relevance, _MOST_GAIN),
        min(answer.score - rival.score, _WIDEST_MARGIN) if rival else _WIDEST_MARGIN,
        0 if answer.probability is None else answer.probability - 1,
        not lacking.isdisjoint(_names(question.text)),
        max((question.weights[term] for term in lacking), default=0),
    ]


def confidences(answers: list[Candidate]) -> list[float]:
    """For answers in order, the best first. None is likelier than the one before it."""
    if not answers:
        return []
    rivals = [answers[1] if answers[1:] else None, *[answers[0]] * (len(answers) - 1)]
    logits = np.array(list(map(evidence, answers, rivals, strict=True))) @ _WEIGHTS
    return list((0.5 + 0.5 * np.tanh(np.minimum.accumulate(logits) / 2)).tolist())


def _names(question: str) -> list[str]:
    """The terms of words with a capital or a digit. In a question typed in capitals, those say nothing."""
    words = question.split()[1:]
    has_case = any(map(str.islower, words))
    named = [w for w in words if any(map(str.isdigit, w)) or (has_case and any(map(str.isupper, w)))]
    return terms(" ".join(named)).split()
