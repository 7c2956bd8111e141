"""Answer a file of questions from an exported model."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from ansptr.cli.shell import SAMPLE_MODEL, SAMPLE_PREDICTIONS, add_format, add_overwrite, both_or_sample
from ansptr.store.builtin import SAMPLE_TEST


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", type=Path, metavar="INPUT", help="questions with their contexts")
    parser.add_argument(
        "output",
        nargs="?",
        type=Path,
        metavar="predictions.json",
        help="{question id: answer}; or a .csv or .tsv",
    )
    parser.add_argument(
        "--model",
        action="append",
        metavar="MODEL",
        help="a folder, 'starter' or 'accurate'; again for an ensemble (default: compact, or a bundle's own)",
    )
    parser.set_defaults(own_model=None)
    parser.add_argument(
        "--abstain",
        action=BooleanOptionalAction,
        help='answer "" where the context seems to have no answer (default: on SQuAD 2.0 input)',
    )
    add_format(parser)
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    from ansptr.runtimes.startup import environment
    from ansptr.stages.predict import predict

    options = vars(arguments)
    given = (options.pop("input"), options.pop("output"))
    default = options.pop("own_model") or ("compact" if given[0] else SAMPLE_MODEL)
    options["model"] = options["model"] or default
    # Each core takes whole batches, so splitting each operation between cores only adds waiting.
    with environment(TF_NUM_INTRAOP_THREADS="1"):
        predict(
            *both_or_sample(given, (SAMPLE_TEST, SAMPLE_PREDICTIONS), "INPUT and predictions.json"), **options
        )
