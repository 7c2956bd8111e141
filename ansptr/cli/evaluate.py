"""Score predictions against the right answers, by SQuAD's official rules, or by accuracy, MAP and MRR."""

from argparse import ArgumentParser, Namespace
from collections.abc import Container
from pathlib import Path

from ansptr.choice.scores import scorable, score_rankings
from ansptr.cli.shell import add_format, print_json
from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example
from ansptr.formats.predictions import read_details, read_predictions, read_ranked_answers, read_rankings
from ansptr.formats.read import read_dataset
from ansptr.progress import log, some_of
from ansptr.span.scores import labelled, score
from ansptr.store.outputs import new_file


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="questions with their right answers")
    parser.add_argument("predictions", type=Path, metavar="predictions.json")
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="write a page that shows what went wrong"
    )
    add_format(parser)


def run(arguments: Namespace) -> None:
    if arguments.report and arguments.report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{arguments.report}: a report's name must end in .html")
    dataset = read_dataset(arguments.input, arguments.format, need_answers=True)
    if arguments.report and dataset.task == "choice":
        raise InputError("--report is for span questions, and these are choice questions")
    if not (scores := stage(dataset, arguments.predictions)):
        raise InputError(f"{arguments.input}: has no answers to score against")
    if arguments.report:
        _write_report(labelled(dataset), read_predictions(arguments.predictions), arguments)
    print_json(scores)


def stage(dataset: Dataset, path: Path) -> dict[str, float]:
    """Empty if no question has an answer to score against."""
    examples = labelled(dataset).examples if dataset.task == "span" else scorable(dataset)
    if not examples:
        return {}
    if unscored := len(dataset.examples) - len(examples):
        lacking = "no right answer given" + ("" if dataset.scores_all_right else ", or no wrong one")
        log.warning("%d questions have %s, and are left out", unscored, lacking)
    if dataset.task == "span":
        predictions = read_predictions(path)
        _check_ids(examples, predictions, path)
        return score(labelled(dataset), predictions)
    rankings = read_rankings(path)
    _check_ids(examples, rankings, path)
    has_lists = any(example.candidates for example in examples)
    return score_rankings(examples, rankings, () if has_lists else read_ranked_answers(path))


def _check_ids(examples: list[Example], predicted: Container[str], path: Path) -> None:
    missing = [example.id for example in examples if example.id not in predicted]
    if len(missing) == len(examples):
        raise InputError(f"{path}: has none of the question ids of the input")
    if missing:
        log.warning("%d questions have no prediction, and score 0: %s", len(missing), some_of(missing, 3))


def _write_report(dataset: Dataset, predictions: dict[str, str], arguments: Namespace) -> None:
    from ansptr.span.report import render_report

    details = read_details(arguments.predictions, predictions)
    page = render_report(dataset, predictions, details, arguments.input.name)
    with new_file(arguments.report) as file:
        file.write(page.encode(errors="replace"))
    log.info("Wrote %s", arguments.report)
