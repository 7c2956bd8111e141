"""Fetch SQuAD or GloVe from its publisher, and check it against a known sum."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.stages.download import DOWNLOADS, download


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", choices=DOWNLOADS)
    parser.add_argument("--to", type=Path, default=Path("data"), metavar="DIR", help="default: data")
    parser.add_argument("--mirror", metavar="URL", help="a server that has the same files")


def run(arguments: Namespace) -> None:
    print(*download(**vars(arguments)), sep="\n")
