"""Run every stage: by default, fine-tune compact and score it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli import midprocess, train
from ansptr.cli.shell import SAMPLE_MODEL, add_format, print_json
from ansptr.store.builtin import SAMPLE_TEST, SAMPLE_TRAIN


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("train", nargs="?", type=Path, metavar="TRAIN", help="default: the sample")
    parser.add_argument("--test", type=Path, metavar="INPUT", help="questions to answer and score at the end")
    parser.add_argument(
        "--valid", type=Path, metavar="INPUT", help="validate on these (default: hold some out)"
    )
    parser.add_argument("--out", type=Path, metavar="MODEL", help="default: saved_models/ and TRAIN's name")
    add_format(parser)
    midprocess.add_tensor_options(parser)
    train.add_training_options(parser)


def run(arguments: Namespace) -> None:
    from ansptr.stages.run import run

    if not arguments.train:
        arguments.overwrite |= not arguments.out
        arguments.train, arguments.test = SAMPLE_TRAIN, arguments.test or SAMPLE_TEST
        arguments.out = arguments.out or SAMPLE_MODEL
    if scores := run(**vars(arguments)):
        print_json(scores)
