"""Exact match and F1, by SQuAD's official 1.1 and 2.0 rules."""

import re
import string
from collections import Counter
from collections.abc import Mapping

from ansptr.formats.example import Dataset, Example

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")


def normalize(text: str) -> list[str]:
    return _ARTICLES.sub(" ", text.lower().translate(_PUNCTUATION)).split()


def score_answer(prediction: str, example: Example, abstains: bool) -> tuple[float, float]:
    """Exact match and F1 from 0 to 1, each the best over the gold answers."""
    guess = normalize(prediction)
    golds = [normalize(answer.text) for answer in example.answers]
    if abstains:
        golds = [gold for gold in golds if gold] or [[]]
        if not guess:
            return float(guess in golds), float(guess in golds)
    return float(guess in golds), max(overlap_f1(guess, gold) for gold in golds)


def score(dataset: Dataset, predictions: Mapping[str, str]) -> dict[str, float]:
    """The official script's keys. A question without a prediction scores 0."""
    scores = [
        score_answer(predictions[e.id], e, dataset.abstains) if e.id in predictions else (0.0, 0.0)
        for e in dataset.examples
    ]
    if not dataset.abstains:
        overall = _means(scores, "")
        return {"exact_match": overall["exact"], "f1": overall["f1"]}
    result = _means(scores, "")
    for prefix, answerable in (("HasAns_", True), ("NoAns_", False)):
        pairs = zip(scores, dataset.examples, strict=True)
        if part := [pair for pair, example in pairs if bool(example.answers) == answerable]:
            result |= _means(part, prefix)
    return result


def overlap_f1(guess: list[str], gold: list[str]) -> float:
    shared = (Counter(guess) & Counter(gold)).total()
    return 2 * shared / (len(guess) + len(gold)) if shared else 0.0


def _means(scores: list[tuple[float, float]], prefix: str) -> dict[str, float]:
    exact, f1 = (100 * sum(column) / len(scores) for column in zip(*scores, strict=True))
    return {f"{prefix}exact": exact, f"{prefix}f1": f1, f"{prefix}total": len(scores)}


def labelled(dataset: Dataset) -> Dataset:
    """The examples that can be scored."""
    return Dataset([e for e in dataset.examples if e.answers or e.impossible], dataset.abstains)
