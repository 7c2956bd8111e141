"""Turn tokens and word vectors into padded tensors with masks."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import SAMPLE_TENSORS, SAMPLE_TOKENS, both_or_sample, print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tokens", nargs="?", type=Path, metavar="TOKENS", help="from preprocess")
    parser.add_argument("tensors", nargs="?", type=Path, metavar="TENSORS", help="the folder to write")
    parser.add_argument(
        "--valid", type=Path, metavar="TOKENS", help="validate on these (default: hold some out)"
    )
    parser.add_argument("--init", metavar="MODEL", help="prepare to fine-tune this model")
    add_tensor_options(parser)


def add_tensor_options(parser: ArgumentParser) -> None:
    parser.add_argument("--teacher", metavar="MODEL", help="also learn from this reader's probabilities")
    parser.add_argument(
        "--vectors",
        metavar="FILE",
        help="GloVe text or zip, or a BERT checkpoint's name or folder "
        "(default: learn them; for choice questions, the starter's)",
    )
    parser.add_argument(
        "--dimension",
        type=int,
        metavar="N",
        help="which of a zip's files (default: the widest), or the width to reduce word pieces to",
    )


def run(arguments: Namespace) -> None:
    from ansptr.stages.midprocess import midprocess

    options = vars(arguments)
    given = (options.pop("tokens"), options.pop("tensors"))
    print_json(
        midprocess(*both_or_sample(given, (SAMPLE_TOKENS, SAMPLE_TENSORS), "TOKENS and TENSORS"), **options)
    )
