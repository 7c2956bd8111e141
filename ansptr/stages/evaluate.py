"""Score predictions against the right answers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansptr.errors import InputError, file_errors
from ansptr.formats.example import Dataset
from ansptr.formats.predictions import Predictions, read_predictions
from ansptr.formats.read import Source, read_dataset, source_name
from ansptr.progress import log, some_of
from ansptr.stages.sources import PathLike, files_of
from ansptr.store.manifests import Scores
from ansptr.store.outputs import check_output, new_file
from ansptr.tasks import task_named

_REPORT_MARK = b"<title>ansptr report: "


@file_errors()
def evaluate(
    questions: Source,
    predictions: PathLike | Mapping[Any, Any],
    *,
    report: PathLike | None = None,
    format: str | None = None,
    overwrite: bool = False,
) -> Scores:
    """By SQuAD's official rules, or by accuracy, MAP and MRR. `report` names a page of what went wrong."""
    if report:
        if Path(report).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{report}: a report's name must end in .html")
        check_output(
            Path(report), _is_our_report, inputs=files_of(questions, predictions), overwrite=overwrite
        )
    dataset = read_dataset(questions, format, need_answers=True)
    if not isinstance(predictions, Mapping):
        predictions = read_predictions(Path(predictions))
    elif not isinstance(predictions, Predictions):
        predictions = Predictions({str(key): value for key, value in predictions.items()})
    if not (scores := score_all(dataset, predictions)):
        raise InputError(f"{source_name(questions)}: has no answers to score against")
    if report:
        page = task_named(dataset.task).report(dataset, predictions, Path(source_name(questions)).name)
        with new_file(Path(report)) as file:
            file.write(page.encode(errors="replace"))
        log.info("Wrote %s", report)
    return scores


def score_all(dataset: Dataset, predictions: Predictions) -> Scores:
    """Empty if no question has an answer to score against."""
    task = task_named(dataset.task)
    if not (examples := task.scorable(dataset)):
        return {}
    scores = task.score(dataset, predictions)
    missing = [example.id for example in examples if example.id not in predictions]
    if len(missing) == len(examples):
        raise InputError(f"{predictions.source}: has none of the question ids of the input")
    if unscored := len(dataset.examples) - len(examples):
        lacking = "no right answer given" + ("" if dataset.scores_all_right else ", or no wrong one")
        log.warning("%d questions have %s, and are left out", unscored, lacking)
    if missing:
        log.warning("%d questions have no prediction, and score 0: %s", len(missing), some_of(missing, 3))
    return scores


def _is_our_report(path: Path) -> bool:
    with path.open("rb") as file:
        return _REPORT_MARK in file.read(1024)
