"""What all commands share: results on standard output, and one line for a user's mistake."""

import json
import logging
import math
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from ansptr.errors import InputError
from ansptr.formats.read import FORMATS
from ansptr.progress import log

# Where the stages leave the sample's files when they are given no arguments.
SAMPLE_TOKENS = Path("data/generated/tokens")
SAMPLE_TENSORS = Path("data/generated/tensors")
SAMPLE_PREDICTIONS = Path("data/generated/predictions.json")
SAMPLE_MODEL = Path("saved_models/sample")


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def run_command(
    command: ModuleType, words: list[str] | None = None, name: str | None = None, **defaults: object
) -> None:
    """Run a module that has `add_arguments` and `run`; by default on this script's own arguments."""
    parser = Parser(prog=name, description=command.__doc__)
    command.add_arguments(parser)
    parser.set_defaults(**defaults)
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        command.run(parser.parse_intermixed_args(words))
    except InputError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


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


def number(kind: type[int] | type[float], low: float, high: float = math.inf) -> Callable[[str], float]:
    """An argument type for numbers from `low` up to, but not including, `high`."""

    def parse(text: str) -> float:
        if not low <= (value := kind(text)) < high:
            below = f" and below {high:g}" if high < math.inf else ""
            raise ArgumentTypeError(f"must be at least {low:g}{below}, not {text}")
        return value

    parse.__name__ = kind.__name__  # argparse names it in its message
    return parse
