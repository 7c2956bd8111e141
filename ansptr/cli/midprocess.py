"""Turn tokens and word vectors into padded tensors with masks."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import SAMPLE_TENSORS, SAMPLE_TOKENS, both_or_sample, number, print_json
from ansptr.progress import log
from ansptr.store.builtin import model_folder
from ansptr.store.files import Json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tokens", nargs="?", type=Path, metavar="TOKENS", help="from preprocess")
    parser.add_argument("tensors", nargs="?", type=Path, metavar="TENSORS", help="the folder to write")
    parser.add_argument(
        "--valid", type=Path, metavar="TOKENS", help="validate on these (default: hold some out)"
    )
    parser.add_argument("--init", type=model_folder, metavar="MODEL", help="prepare to fine-tune this model")
    add_vector_options(parser)


def add_vector_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--vectors",
        metavar="FILE",
        help="GloVe text or zip, or a BERT checkpoint's name or folder "
        "(default: learn them; for choice questions, the starter's)",
    )
    parser.add_argument(
        "--dimension",
        type=number(int, 1),
        metavar="N",
        help="which of a zip's files (default: the widest), or the width to reduce word pieces to",
    )


def run(arguments: Namespace) -> None:
    given = (arguments.tokens, arguments.tensors)
    tokens, tensors = both_or_sample(given, (SAMPLE_TOKENS, SAMPLE_TENSORS), "TOKENS and TENSORS")
    print_json(stage(tokens, tensors, arguments.valid, arguments))


def stage(tokens: Path, tensors: Path, valid: Path | None, options: Namespace) -> Json:
    from ansptr.stages.midprocess import midprocess

    manifest = midprocess(
        tokens, tensors, vectors=options.vectors, dimension=options.dimension, valid=valid, init=options.init
    )
    counts: Json = manifest["counts"]
    source = valid or f"whole {manifest['settings']['held_out']}"
    log.info(
        "Wrote %s: %d to train on, %d to validate on (%s)", tensors, counts["train"], counts["valid"], source
    )
    if counts.get("too_long"):
        log.warning("  %d dropped: the answer is longer than a window", counts["too_long"])
    return counts
