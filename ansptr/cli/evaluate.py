"""Score predictions against the right answers, by SQuAD's official rules."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import add_format, print_json
from ansptr.errors import InputError
from ansptr.formats.example import Dataset
from ansptr.formats.predictions import read_details, read_predictions
from ansptr.formats.read import read_dataset
from ansptr.progress import log, some_of
from ansptr.scoring.squad import labelled, score
from ansptr.storage import new_file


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
    everything = read_dataset(arguments.input, arguments.format)
    dataset = labelled(everything)
    if not dataset.examples:
        raise InputError(f"{arguments.input}: has no answers to score against")
    if unlabelled := len(everything.examples) - len(dataset.examples):
        log.warning("%d questions have no right answer given, and are left out", unlabelled)
    predictions = read_predictions(arguments.predictions)
    missing = [example.id for example in dataset.examples if example.id not in predictions]
    if len(missing) == len(dataset.examples):
        raise InputError(f"{arguments.predictions}: has none of the question ids of {arguments.input}")
    if missing:
        log.warning("%d questions have no prediction, and score 0: %s", len(missing), some_of(missing, 3))
    if arguments.report:
        _write_report(dataset, predictions, arguments)
    print_json(score(dataset, predictions))


def _write_report(dataset: Dataset, predictions: dict[str, str], arguments: Namespace) -> None:
    from ansptr.scoring.report import render_report

    details = read_details(arguments.predictions, predictions)
    page = render_report(dataset, predictions, details, arguments.input.name)
    with new_file(arguments.report) as file:
        file.write(page.encode(errors="replace"))
    log.info("Wrote %s", arguments.report)
