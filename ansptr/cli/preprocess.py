"""Turn files of questions and answers into tokens with character offsets."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import SAMPLE_TOKENS, add_format, print_json
from ansptr.errors import InputError
from ansptr.store.builtin import SAMPLE_TRAIN


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [INPUT... TOKENS] [--format FORMAT]"
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="input files, then the folder to write"
    )
    add_format(parser)


def run(arguments: Namespace) -> None:
    from ansptr.stages.preprocess import preprocess

    *inputs, out = arguments.paths or (SAMPLE_TRAIN, SAMPLE_TOKENS)
    if not inputs:
        raise InputError("give INPUT and TOKENS, or neither for the sample")
    print_json(preprocess(inputs, out, format=arguments.format))
