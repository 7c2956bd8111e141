"""What all commands share: results on standard output, and one line for a user's mistake."""

import json
import logging
import math
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from ansptr.errors import InputError, file_errors
from ansptr.formats.read import FORMATS
from ansptr.progress import log, printable

# Where the stages leave the sample's files when they are given no arguments.
SAMPLE_TOKENS = Path("data/generated/tokens")
SAMPLE_TENSORS = Path("data/generated/tensors")
SAMPLE_PREDICTIONS = Path("data/generated/predictions.json")
SAMPLE_MODEL = Path("saved_models/sample")


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")


class _SafeHandler(logging.StreamHandler):  # type: ignore[type-arg]
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def run_command(
    command: ModuleType, words: list[str] | None = None, name: str | None = None, **defaults: object
) -> None:
    """Run a module that has `add_arguments` and `run`; by default on this script's own arguments."""
    parser = Parser(prog=name, description=command.__doc__)
    command.add_arguments(parser)
    parser.add_argument("--verbose", action="store_true", help="also show what TensorFlow says")
    parser.set_defaults(**defaults)
    arguments = parser.parse_intermixed_args(words)
    log.addHandler(_SafeHandler())
    log.setLevel(logging.DEBUG if vars(arguments).pop("verbose") else logging.INFO)
    log.propagate = False
    # As an exception, it removes drafts and stops worker processes on its way out.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with file_errors():
            command.run(arguments)
    except InputError as error:
        sys.exit(f"error: {printable(str(error))}")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        signal.signal(signal.SIGTERM, earlier)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def both_or_sample(
    given: tuple[Path | None, Path | None], sample: tuple[Path, Path], names: str
) -> tuple[Path, Path]:
    first, second = given
    if first and second:
        return first, second
    if first:
        raise InputError(f"give {names}, or neither for the sample")
    return sample


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, help="the input's format (default: recognised)")


def add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace a file that ansptr did not write")


def number(kind: type[int] | type[float], low: float, high: float = math.inf) -> Callable[[str], float]:
    """An argument type for numbers from `low` up to, but not including, `high`."""

    def parse(text: str) -> float:
        if not low <= (value := kind(text)) < high:
            below = f" and below {high:g}" if high < math.inf else ""
            raise ArgumentTypeError(f"must be at least {low:g}{below}, not {text}")
        return value

    parse.__name__ = kind.__name__  # argparse names it in its message
    return parse
