"""Score predictions against the right answers, by SQuAD's official rules, or by accuracy, MAP and MRR."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import add_format, add_overwrite, print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("questions", type=Path, metavar="INPUT", help="questions with their right answers")
    parser.add_argument("predictions", type=Path, metavar="predictions.json")
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="write a page that shows what went wrong"
    )
    add_format(parser)
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    from ansptr.stages.evaluate import evaluate

    print_json(evaluate(**vars(arguments)))
