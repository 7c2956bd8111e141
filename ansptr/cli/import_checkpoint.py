"""Import a BERT, DistilBERT or RoBERTa reader or cross-encoder as a model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("checkpoint", metavar="CHECKPOINT", help="its name on Hugging Face, or its folder")
    parser.add_argument("out", type=Path, metavar="MODEL", help="the folder to write")
    parser.add_argument("--cascade", action="store_true", help="let the starter choose what it reads")
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model")


def run(arguments: Namespace) -> None:
    from ansptr.stages.import_checkpoint import import_checkpoint

    import_checkpoint(**vars(arguments))
