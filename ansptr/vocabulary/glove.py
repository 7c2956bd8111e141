"""Convert GloVe's text format, plain or zipped, into a vector table."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from ansptr.errors import InputError
from ansptr.progress import log
from ansptr.store.files import Array
from ansptr.vocabulary.vectors import TABLE, WORD_HASHES, WORD_ROWS, Vectors, hash_words

_BYTES_PER_BLOCK = 1 << 23
_LARGEST_VALUE = float(np.finfo(np.float16).max)


def import_glove(source: Path, folder: Path, dimension: int | None) -> Vectors:
    """Stream the file into `folder`. `dimension` picks one of a zip's several files."""
    hashes = []
    with (folder / TABLE).open("wb") as table:
        for words, values in read_glove(source, dimension):
            hashes.append(hash_words(words))
            table.write(values.astype("<f2").tobytes())
    sorted_hashes, first_rows = np.unique(np.concatenate(hashes), return_index=True)
    np.save(folder / WORD_HASHES, sorted_hashes)
    np.save(folder / WORD_ROWS, first_rows.astype(np.int32))
    return Vectors(folder, "words", values.shape[1])


def read_glove(source: Path, dimension: int | None = None) -> Iterator[tuple[list[str], Array]]:
    """Words and their (word, dimension) vectors, a block of the file at a time."""
    with _open(source, dimension) as file:
        head, width = _read_head(file)
        if not width:
            raise InputError(f"{source}: not a GloVe file: expected lines of a word and its numbers")
        if dimension not in (None, width):
            raise InputError(f"{source}: its vectors have {width} dimensions, not {dimension}")
        line_number = 1
        for block in chain([head], iter(lambda: file.readlines(_BYTES_PER_BLOCK), [])):
            try:
                parsed = _parse(block, width)
            except ValueError:
                bad = next(i for i, line in enumerate(block) if not _parses(line, width))
                cause = f"is cut off, or is not a word and {width} numbers"
                raise InputError(f"{source}: line {line_number + bad} {cause}") from None
            yield parsed
            line_number += len(block)


def is_glove(path: Path) -> bool:
    """Whether the file starts as vectors do. A word list with counts does not."""
    with path.open("rb") as file:
        head, width = _read_head(file)
    return width > 1 and all(b"." in line and _parses(line, width) for line in head if line.strip())


@contextmanager
def _open(source: Path, dimension: int | None) -> Iterator[IO[bytes]]:
    if source.suffix.lower() != ".zip":
        with source.open("rb") as file:
            yield file
        return
    try:
        with zipfile.ZipFile(source) as archive:
            by_width = {_read_head(archive.open(name))[1]: name for name in archive.namelist()}
            widths = sorted(by_width.keys() - {0})
            if not widths or (dimension and dimension not in widths):
                raise InputError(f"{source}: holds no such vectors; its dimensions are {widths}")
            name = by_width[dimension or widths[-1]]
            log.info("Taking %s from %s", name, source)
            with archive.open(name) as file:
                yield file
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{source}: not a zip file, or cut off ({error})") from None


def _read_head(file: IO[bytes]) -> tuple[list[bytes], int]:
    """The first lines, and how many numbers follow the first word."""
    lines = file.read(1 << 16).removeprefix(b"\xef\xbb\xbf") + file.readline(1 << 16)
    head = lines.split(b"\n")[:-1] if lines.endswith(b"\n") else lines.split(b"\n")
    fields = head[0].split()
    if len(fields) == 2 and all(map(bytes.isdigit, fields)):  # word2vec's "rows columns" header
        head[0] = b""
    first = next((line for line in head if line.strip()), b"")
    width = len(first.split()) - 1
    return head, width if width > 0 and _parses(first, width) else 0


def _parse(lines: list[bytes], width: int) -> tuple[list[str], Array]:
    words, numbers = [], []
    for raw in filter(bytes.strip, lines):
        line = raw.rstrip().replace(b"\t", b" ")
        if line.count(b" ") == width:
            word, _, rest = line.partition(b" ")
        else:  # GloVe 840B has words with spaces in them
            word, *fields = line.rsplit(None, width)
            rest = b" ".join(fields) or b"none"
        words.append(word.decode(errors="replace"))
        numbers.append(rest)
    values = np.loadtxt(numbers, np.float32, comments=None, ndmin=2) if words else np.empty((0, width))
    if values.shape != (len(words), width) or not (np.abs(values) <= _LARGEST_VALUE).all():
        raise ValueError
    return words, values


def _parses(line: bytes, width: int) -> bool:
    try:
        _parse([line], width)
    except ValueError:
        return False
    return True
