"""Pack a model with the inference code, as a folder to upload to an evaluation server."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model folder, 'compact', 'starter' or 'accurate'")
    parser.add_argument("out", type=Path, metavar="DIR", help="the folder to write")


def run(arguments: Namespace) -> None:
    from ansptr.stages.bundle import bundle

    bundle(**vars(arguments))
