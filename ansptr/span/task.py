"""Span questions, as the stages see them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example
from ansptr.formats.predictions import Answer, Predictions, collect
from ansptr.span import scores
from ansptr.store.manifests import Scores

if TYPE_CHECKING:
    from ansptr.span.training import SpanTraining

REQUIREMENTS: tuple[str, ...] = ()


def predict(dataset: Dataset, models: Sequence[str | Path], abstain: bool | None) -> Predictions:
    """An answer for every id: an empty one on abstaining, or for an unreadable question."""
    from ansptr.span.reader import Reader

    pairs = ((example.question, example.context) for example in dataset.examples)
    results = Reader.load(*models).stream(pairs, abstain=dataset.abstains if abstain is None else abstain)
    predictions = Predictions()
    for example, found in collect(dataset.examples, results):
        best = found[0] if found else Answer("", 0, 0, 0.0)
        predictions[example.id], predictions.details[example.id] = best.text, best
        predictions.add_row(example, best.text, best.score, start=best.start, end=best.end)
    return predictions


def scorable(dataset: Dataset) -> list[Example]:
    return scores.labelled(dataset).examples


def score(dataset: Dataset, predictions: Predictions) -> Scores:
    if not all(isinstance(text, str) for text in predictions.values()):
        raise InputError(f"{predictions.source}: expected {{question id: answer}}, as written by predict")
    return scores.score(scores.labelled(dataset), predictions)


def report(dataset: Dataset, predictions: Predictions, title: str) -> str:
    from ansptr.span.report import render_report

    # Offsets and scores, where `predict` left them and they still hold.
    details = {
        key: Answer(**answer)
        for key, answer in predictions.details.items()
        if isinstance(answer, dict) and answer["text"] == predictions.get(key)
    }
    return render_report(scores.labelled(dataset), predictions, details, title)


def stored_text(model: Path) -> list[str]:
    return []


def training() -> SpanTraining:
    from ansptr.span.training import SpanTraining

    return SpanTraining()
