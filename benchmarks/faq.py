"""How often the FAQ matcher is right, beside the mean sentence vector of each answer's wordings.

python benchmarks/faq.py --data DATA --packages UNPACKED [--tuning | --fit] [--words]

With --words it has no sentence vectors, as on a machine that is offline. docs/faqs.md has the results.
"""

import random
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from faq_sets import FaqSet, faq_sets
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.choice.faq_entries import by_answer
from ansptr.choice.faq_matcher import MATCH, Encoder, FaqMatcher
from ansptr.choice.sentence_encoder import SentenceEncoder
from ansptr.store.files import Array
from ansptr.vocabulary.vectors import unit_length

_FEW = 200  # questions; the cross-encoder gets a sample of this many
_REAL_WEIGHT = 4  # a real FAQ counts as this many of the other sets
_STRAYS = 0.3  # for each question that has an answer, when the confidence is fitted


@dataclass(frozen=True)
class Remembering(SentenceEncoder):
    """The sets share most of their texts."""

    seen: dict[str, Array] = field(default_factory=dict)

    def encode(self, texts: Sequence[str], advance: Callable[[int], object] = lambda _: None) -> Array:
        new = list(set(texts) - self.seen.keys())
        self.seen.update(zip(new, super().encode(new), strict=True))
        return np.array([self.seen[text] for text in texts])


def _with_numbered_answers(sets: Iterator[FaqSet]) -> Iterator[FaqSet]:
    """The public sets' answers are names such as `card_arrival`, which give a hint that numbers do not."""
    for each in sets:
        yield each
        if "," in each.name:
            numbers = {answer: str(n) for n, answer in enumerate(by_answer(each.stored))}
            stored = [(question, numbers[answer]) for question, answer in each.stored]
            asked = [(question, {numbers[answer] for answer in right}) for question, right in each.asked]
            yield FaqSet(f"{each.name}, numbered", stored, asked)


def _summary(faq: FaqSet, found: list[tuple[str, float]], is_calibrated: bool) -> str:
    has_answer = np.array([bool(right) for _, right in faq.asked])
    is_right = np.array([answer in right for (answer, _), (_, right) in zip(found, faq.asked, strict=True)])
    scores = np.array([score for _, score in found])
    strays, said = scores[~has_answer], f"right {is_right[has_answer].mean():.1%}"
    if len(strays):
        said += f", turned away at 90% kept {(strays < np.quantile(scores[has_answer], 0.1)).mean():.1%}"
    if is_calibrated:
        tenths = np.bincount((10 * scores).astype(int), scores - is_right)
        said += f", calibration error {np.abs(tenths).sum() / len(scores):.1%}"
        said += f", right above 50% {is_right[scores > 0.5].mean():.1%}"
        said += f", no match for {(scores[is_right] < MATCH).mean():.1%} of right ones"
        said += f" and {(strays < MATCH).mean():.1%} of strays" if len(strays) else ""
    return said


def _report(faq: FaqSet, encoder: Encoder) -> None:
    entries, questions = by_answer(faq.stored), [question for question, _ in faq.asked]
    matcher, answers = FaqMatcher.of(entries, encoder), list(entries)
    found = [(answers[entry], score) for each in questions for entry, score in matcher.match(each).best(1)]
    print(f"{faq.name} ({len(questions)} questions)\n  ansptr: {_summary(faq, found, True)}", flush=True)
    if isinstance(encoder, SentenceEncoder) and not faq.name.endswith("numbered"):
        means = unit_length(np.array([encoder.encode(each).mean(0) for each in entries.values()]))
        found = [(answers[row.argmax()], row.max()) for row in encoder.encode(questions) @ means.T]
        print(f"  mean vector: {_summary(faq, found, False)}")


def _fit(sets: list[FaqSet], encoder: Encoder) -> None:
    """A softmax over the entries for the ranking, and then a logistic regression for the confidence."""
    cases = []
    for faq in sets:
        matcher = FaqMatcher.of(by_answer(faq.stored), encoder)
        evidence = [matcher.evidence(question) for question, _ in faq.asked]
        right = np.array([[a in keys for a in matcher.entries.answers] for _, keys in faq.asked])
        has_answer = right.any(1)
        weights = np.where(has_answer, 1 / has_answer.sum(), _STRAYS / max(1, int((~has_answer).sum())))
        signs = np.array([each.of_entries for each in evidence], np.float32)
        cases.append((evidence, signs, right, weights * (1 if "," in faq.name else _REAL_WEIGHT)))
    answerable = [(signs[has], right[has], w[has]) for _, signs, right, w in cases for has in [right.any(1)]]

    def loss(ranking: Array) -> tuple[float, Array]:
        total, slope = 1e-3 * ranking @ ranking, 2e-3 * ranking
        for signs, right, weights in answerable:
            shares = softmax(signs @ ranking, 1)
            found = (shares * right).sum(1, keepdims=True)
            total -= weights @ np.log(found[:, 0])
            slope += weights @ np.einsum("ij,ijk->ik", shares - shares * right / found, signs)
        return float(total), slope

    ranking = minimize(loss, np.zeros(cases[0][1].shape[-1]), jac=True, method="L-BFGS-B").x
    rows = [
        (each.of_best(logits), keys[logits.argmax()], 1000 * weight)
        for evidence, signs, right, weights in cases
        for each, logits, keys, weight in zip(evidence, signs @ ranking, right, weights, strict=True)
    ]
    model = LogisticRegression(fit_intercept=False, max_iter=1000).fit(
        *map(np.array, zip(*rows, strict=True))
    )
    print(f"Weights({tuple(ranking.round(2).tolist())}, {tuple(model.coef_[0].round(2).tolist())})")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--packages", type=Path, required=True)
    for flag in ("--tuning", "--fit", "--words"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    sets = faq_sets(arguments.data, arguments.packages, arguments.tuning or arguments.fit)
    encoder: Encoder
    if arguments.words:
        encoder = CrossEncoder.load()
        chosen = [s._replace(asked=random.Random(0).sample(s.asked, min(len(s.asked), _FEW))) for s in sets]
    else:
        encoder, chosen = Remembering.load(), list(_with_numbered_answers(sets))
    if arguments.fit:
        _fit(chosen, encoder)
    for faq in () if arguments.fit else chosen:
        _report(faq, encoder)


if __name__ == "__main__":
    main()
