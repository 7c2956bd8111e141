"""What the published data sets share: a record a line, tabs without quoting, and files beside them."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.plain import read_text
from ansptr.formats.records import located


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number in the file."""
    # Not `splitlines`, which also breaks at separators that occur inside sentences.
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), start=1):
        if line.strip():
            yield number, line.rstrip("\r")


def opening_lines(text: str) -> list[str]:
    """Enough to recognise a format by."""
    return [line for _, line in filled_lines(text.lstrip()[:100_000])][:50]


def tab_rows(text: str, widths: Collection[int]) -> Iterator[tuple[int, list[str]]]:
    for number, line in filled_lines(text):
        cells = [cell.strip() for cell in line.split("\t")]
        while len(cells) > max(widths) and not cells[-1]:
            cells.pop()
        if len(cells) not in widths:
            expected = " or ".join(map(str, widths))
            raise InputError(f"line {number}: has {len(cells)} tab-separated fields; expected {expected}")
        yield number, cells


def read_companion[Parsed](path: Path, parse: Callable[[str], Parsed]) -> Parsed:
    """Parse a file that belongs with the questions, and name it in any complaint."""
    with located(path.name):
        return parse(read_text(path))
