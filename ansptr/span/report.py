"""One self-contained page that shows where a set of predictions goes wrong."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader

from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.locate import locate
from ansptr.formats.predictions import Answer
from ansptr.span.calibration import calibration_error
from ansptr.span.scores import score_answer

MOST_SHOWN = 500
_AROUND = 400  # characters of the passage on each side of a highlight
_QUESTION_WORD = re.compile(r"\b(how many|how much|what|which|whom?|whose|when|where|why|how)\b")
_LENGTHS = ((0, "no answer"), (1, "1 word"), (2, "2 words"), (4, "3 to 4 words"), (9, "5 to 9 words"))


@dataclass(frozen=True)
class Result:
    example: Example
    prediction: str | None
    details: Answer | None
    exact: float
    f1: float

    @property
    def confidence(self) -> float:
        return self.details.score if self.details else 0.0


class Group(NamedTuple):
    name: str
    questions: int
    exact: float
    f1: float
    confidence: float


def render_report(
    dataset: Dataset, predictions: Mapping[str, str], details: Mapping[str, Answer], title: str
) -> str:
    results = []
    for example in dataset.examples:
        text = predictions.get(example.id)
        scores = (0.0, 0.0) if text is None else score_answer(text, example, dataset.abstains)
        results.append(Result(example, text, details.get(example.id), *scores))
    scored = sorted((r for r in results if r.details and r.prediction), key=lambda r: r.confidence)
    wrong = sorted((r for r in results if not r.exact), key=lambda r: (r.f1 > 0, -r.confidence))
    confidence, exact = np.array([(r.confidence, r.exact) for r in scored]).reshape(-1, 2).T

    environment = Environment(loader=PackageLoader("ansptr.span", "."), autoescape=True)
    return environment.get_template("report.html").render(
        title=title,
        overall=_groups(results, lambda _: "all")[0],
        by_word=sorted(_groups(results, _question_word), key=lambda group: -group.questions),
        by_length=_groups(sorted(results, key=_answer_words), _answer_length),
        by_confidence=_groups(scored, _confidence_band),
        calibration_error=calibration_error(confidence, exact) if scored else None,
        wrong_count=len(wrong),
        wrong=[(result, _highlighted(result)) for result in wrong[:MOST_SHOWN]],
    )


def _groups(results: Sequence[Result], name_of: Callable[[Result], str]) -> list[Group]:
    members = defaultdict(list)
    for result in results:
        members[name_of(result)].append((result.exact, result.f1, result.confidence))
    return [
        Group(name, len(rows), *(100 * fmean(column) for column in zip(*rows, strict=True)))
        for name, rows in members.items()
    ]


def _question_word(result: Result) -> str:
    match = _QUESTION_WORD.search(result.example.question.lower())
    return {"whom": "who", "whose": "who"}.get(match[1], match[1]) if match else "other"


def _answer_words(result: Result) -> int:
    return len(result.example.answers[0].text.split()) if result.example.answers else 0


def _answer_length(result: Result) -> str:
    return next((name for most, name in _LENGTHS if _answer_words(result) <= most), "10 or more words")


def _confidence_band(result: Result) -> str:
    low = 10 * min(int(result.confidence * 10), 9)
    return f"{low} to {low + 10}%"


def _highlighted(result: Result) -> list[tuple[str, str]]:
    """The passage as (text, CSS classes) pieces, shortened far from the highlights."""
    example, context = result.example, result.example.context
    guess = Gold(result.prediction or "", result.details.start if result.details else None)
    marked = [("guess", guess), *(("gold", answer) for answer in example.answers[:1])]
    spans = {kind: span for kind, answer in marked if (span := locate(answer, context, example.question))}
    pieces = []
    for start, end in pairwise(sorted({0, len(context)}.union(*spans.values()))):
        kinds = " ".join(kind for kind, span in spans.items() if span[0] <= start < span[1])
        head, tail = _AROUND * (start > 0 or not spans), _AROUND * (end < len(context))
        if kinds or end - start < 1.5 * (head + tail):
            pieces.append((context[start:end], kinds))
        else:
            pieces.append((f"{context[start : start + head]} … {context[end - tail : end]}", ""))
    return pieces
