"""The files that word vectors are scored on: rated pairs of words, and analogies."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from ansptr.errors import InputError
from ansptr.formats.plain import read_text
from ansptr.formats.records import located


class Rating(NamedTuple):
    first: str
    second: str
    value: float


def read_ratings(path: Path) -> list[Rating]:
    """Two words, then the rating as the first number after them. The first row may be a header."""
    ratings = []
    for position, (line_number, fields) in enumerate(_rows(path)):
        numbers = [
            float(x.replace(",", ".")) for x in fields[2:] if re.fullmatch(r"-?\d*[.,]?\d+([eE][-+]?\d+)?", x)
        ]
        if numbers:
            ratings.append(Rating(fields[0], fields[1], numbers[0]))
        elif position:
            raise InputError(f"{path}: line {line_number} is not two words and a rating")
    if not ratings:
        raise InputError(f"{path}: holds no rated pairs of words")
    return ratings


def read_analogies(path: Path) -> list[list[str]]:
    """Lines `a b c d`, for "a is to b as c is to d"."""
    rows = _rows(path)
    for line_number, fields in rows:
        if len(fields) != 4:
            raise InputError(f"{path}: line {line_number} is not four words")
    if not rows:
        raise InputError(f"{path}: holds no analogies")
    return [fields for _, fields in rows]


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Each line's number and fields, without comments and headings."""
    with located(str(path)):
        lines = enumerate(map(str.strip, read_text(path).splitlines()), start=1)
        rows = [(number, _fields(line)) for number, line in lines if line and line[0] not in "#:"]
    return [(number, fields) for number, fields in rows if fields]


def _fields(line: str) -> list[str]:
    """A comma separates only where nothing else does, as it may be a decimal comma."""
    delimiter = next(
        (mark for mark in "\t;" if mark in line), " " if re.match(r"[^,]+ [^,]+ ", line) else ","
    )
    try:
        return [field.strip() for field in next(csv.reader([line], delimiter=delimiter)) if field.strip()]
    except csv.Error as error:
        raise InputError(f"is not a table of words ({error})") from None
