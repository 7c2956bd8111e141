"""Choice questions, as the stages see them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ansptr.choice import scores
from ansptr.choice.ranker import ANSWERS, Ranker
from ansptr.errors import InputError
from ansptr.formats.example import Dataset
from ansptr.formats.predictions import Predictions, collect
from ansptr.store.files import Array, read_json
from ansptr.store.manifests import Scores

if TYPE_CHECKING:
    from ansptr.choice.training import ChoiceTraining

REQUIREMENTS: tuple[str, ...] = ("bm25s",)

scorable = scores.scorable


def predict(dataset: Dataset, models: Sequence[str | Path], abstain: bool | None) -> Predictions:
    """Every candidate's position for every id, the best first."""
    if abstain:
        raise InputError("--abstain is for span questions, and these are choice questions")
    ranker = Ranker.load(*models).for_questions(dataset.examples)
    predictions = Predictions(details={"answers": list(ranker.answers)})
    for example, ranking in collect(dataset.examples, ranker.stream(dataset.examples)):
        candidates = example.candidates or ranker.answers
        predictions[example.id] = positions = _shared_ints(len(candidates))[ranking.positions].tolist()
        if positions:
            predictions.add_row(example, candidates[positions[0]], ranking.scores[0], position=positions[0])
        else:
            predictions.add_row(example, "", None, position=None)
    return predictions


def score(dataset: Dataset, predictions: Predictions) -> Scores:
    """A question without a ranking scores 0."""
    if not all(type(each) is list and {*map(type, each)} <= {int} for each in predictions.values()):
        wanted = "{question id: [candidate positions]}, as predict writes it to a .json file"
        raise InputError(f"{predictions.source}: expected {wanted}")
    examples, answers = scorable(dataset), tuple(predictions.details.get("answers", ()))
    if any(example.candidates for example in examples):
        answers = ()
    elif not answers:
        cause = "for questions that list no candidates, the details that predict gave with it are needed"
        raise InputError(f"{predictions.source}: {cause} (NAME.details.json)")
    return scores.score_rankings(examples, (predictions.get(e.id, ()) for e in examples), answers)


def report(dataset: Dataset, predictions: Predictions, title: str) -> str:
    raise InputError("--report is for span questions, and these are choice questions")


def stored_text(model: Path) -> list[str]:
    if not (model / ANSWERS).is_file():  # an imported cross-encoder
        return []
    faq = read_json(model / ANSWERS)
    questions = sum(map(len, faq.values()))
    return [f"{len(faq):,} right answers", *([f"{questions:,} FAQ questions"] if questions else [])]


def training() -> ChoiceTraining:
    from ansptr.choice.training import ChoiceTraining

    return ChoiceTraining()


@lru_cache(maxsize=1)
def _shared_ints(count: int) -> Array:
    """Rankings of one large pool take a fifth of the memory when they hold the same objects."""
    return np.arange(count).astype(object)
