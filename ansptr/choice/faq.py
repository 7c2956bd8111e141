"""An FAQ's own questions as evidence: an answer gains when the question is like one it was given for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ansptr.choice.scorers import Scorer
from ansptr.choice.stored_questions import StoredQuestions
from ansptr.formats.example import Example
from ansptr.store.files import Array
from ansptr.vocabulary.words import WordVocabulary

WEIGHT = 32.0  # of a cosine, against a log probability; chosen on reworded training questions
_WEIGHTS_TRIED = (WEIGHT, 64.0, 16.0, 8.0, 4.0, 0.0)
_ENOUGH_TO_FIT, _MOST_TO_FIT = 30, 500
_DOUBT = 0.1  # that the scorer knows anything, which bounds what it can hold against an answer
_SAME_WORDS = 100.0  # more than that bound
_NEW = -1


class FaqScorer:
    def __init__(
        self, scorer: Scorer, vocabulary: WordVocabulary, faq: dict[str, list[str]], weight: float
    ) -> None:
        """`faq` has each answer's questions."""
        self.scorer, self.weight = scorer, weight
        self.numbers = {answer: number for number, answer in enumerate(filter(faq.get, faq))}
        self.owners = np.repeat(np.arange(len(self.numbers)), [len(faq[answer]) for answer in self.numbers])
        self.stored = StoredQuestions([asked for each in faq.values() for asked in each], vocabulary)

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        return [base + self.weight * nearest for base, nearest in self.evidence(examples)]

    def evidence(self, examples: Sequence[Example]) -> Iterator[tuple[Array, Array]]:
        """For each question's candidates, a log probability, and the cosine of their nearest question."""
        pool: tuple[str, ...] | None = None
        compared = self.stored.compare([example.question for example in examples])
        for example, scores, likeness in zip(examples, self.scorer(examples), compared, strict=True):
            if example.candidates is not pool:
                pool = example.candidates
                numbers = np.array([self.numbers.get(candidate, _NEW) for candidate in pool])
            if example.context.strip() or (is_new := numbers == _NEW).all():
                yield scores, np.zeros(len(scores))
                continue
            nearest = np.zeros(len(self.numbers), np.float32)
            np.maximum.at(nearest, self.owners, likeness.cosines)
            odds = np.exp(scores - scores.max())
            base = np.log(odds / odds.sum() + _DOUBT / len(odds))
            base += _SAME_WORDS * np.isin(numbers, self.owners[likeness.same])
            yield base, np.where(is_new, nearest.mean(), nearest[numbers])


def fit_weight(
    scorer: Scorer, vocabulary: WordVocabulary, faq: dict[str, list[str]], valid: list[Example]
) -> float:
    """By reciprocal rank, if enough of these questions reword the FAQ's."""
    places = {answer: place for place, answer in enumerate(faq)}
    answers = tuple(faq)
    reworded = [
        replace(example, candidates=answers)
        for example in valid
        if not example.candidates and any(faq.get(gold.text) for gold in example.answers)
    ][:_MOST_TO_FIT]
    if len(reworded) < _ENOUGH_TO_FIT:
        return WEIGHT
    merits = np.zeros(len(_WEIGHTS_TRIED))
    evidence = FaqScorer(scorer, vocabulary, faq, WEIGHT).evidence(reworded)
    for example, (base, nearest) in zip(reworded, evidence, strict=True):
        scores = base + np.outer(_WEIGHTS_TRIED, nearest)
        right = [places[gold.text] for gold in example.answers if gold.text in places]
        merits += 1 / (scores >= scores[:, right].max(1, keepdims=True)).sum(1)
    return _WEIGHTS_TRIED[merits.argmax()]
