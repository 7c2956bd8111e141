"""Turn files of questions and answers into tokens with character offsets."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import SAMPLE_TOKENS, add_format, print_json
from ansptr.errors import InputError
from ansptr.progress import log, some_of
from ansptr.store.builtin import SAMPLE_TRAIN
from ansptr.store.files import Json


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [INPUT... TOKENS] [--format FORMAT]"
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="input files, then the folder to write"
    )
    add_format(parser)


def run(arguments: Namespace) -> None:
    *inputs, output = arguments.paths or (SAMPLE_TRAIN, SAMPLE_TOKENS)
    if not inputs:
        raise InputError("give INPUT and TOKENS, or neither for the sample")
    print_json(stage(inputs, output, arguments.format))


def stage(inputs: list[Path], output: Path, file_format: str | None) -> Json:
    from ansptr.stages.preprocess import preprocess

    manifest = preprocess(inputs, output, file_format)
    counts: Json = manifest["counts"]
    repaired, dropped = (sum(counts[key].values()) for key in ("repaired", "dropped"))
    log.info("Read %d examples into %s: %d repaired, %d dropped", counts["read"], output, repaired, dropped)
    for reason, count in counts["repaired"].items():
        log.info("  %d repaired: %s", count, reason)
    for reason, places in manifest["dropped_at"].items():
        log.warning("  %d dropped: %s (%s)", len(places), reason, some_of(places))
    return counts
