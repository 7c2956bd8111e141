"""Read word vectors: GloVe's, word2vec's and fastText's text, and word2vec's binary format."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from ansptr.errors import InputError
from ansptr.formats.large_files import read_blocks
from ansptr.formats.plain import decode
from ansptr.formats.records import located
from ansptr.progress import log
from ansptr.store.files import Array

Block = tuple[list[bytes], Array]

_LARGEST_VALUE = float(np.finfo(np.float16).max)
_HEADER = re.compile(rb"(\d+)[ \t](\d{1,6})[ \t]*(?=[\r\n])")  # word2vec's counts of rows and columns
_LONG_DECIMAL = re.compile(rb"\d\.\d{3}")
_DIGIT = re.compile(rb"\d")


def read_vectors(source: Path, dimension: int | None = None) -> Iterator[tuple[list[str], Array]]:
    """Words and their (word, dimension) vectors, a block at a time. `dimension` picks a zip's file."""
    with located(str(source)), _open(source, dimension) as file:
        width, blocks = _start(file)
        if not width:
            raise InputError("not a GloVe file: expected lines of a word and its numbers, or word2vec's .bin")
        if dimension not in (None, width):
            raise InputError(f"its vectors have {width} dimensions, not {dimension}")
        for words, values in blocks:
            yield _decoded(words), values


@contextmanager
def _open(source: Path, dimension: int | None) -> Iterator[IO[bytes]]:
    if source.suffix.lower() != ".zip":
        with source.open("rb") as file:
            yield file
        return
    try:
        with zipfile.ZipFile(source) as archive:
            by_width = {_start(archive.open(name))[0]: name for name in archive.namelist()}
            widths = sorted(by_width.keys() - {0})
            if not widths or (dimension and dimension not in widths):
                raise InputError(f"holds no such vectors; its dimensions are {widths}")
            name = by_width[dimension or widths[-1]]
            log.info("Taking %s from %s", name, source)
            with archive.open(name) as file:
                yield file
    except zipfile.BadZipFile as error:
        raise InputError(f"not a zip file, or cut off ({error})") from None


def _start(file: IO[bytes]) -> tuple[int, Iterator[Block]]:
    """The vectors' width, or 0 for another kind of file, and their blocks."""
    blocks = read_blocks(file)
    head = next(blocks)
    header = _HEADER.match(head)
    head = head[header.end() :] if header else head
    first = next(filter(bytes.strip, head.splitlines()), b"")
    width = int(header[2]) if header else len(first.split()) - 1
    if not first or width < 1:
        return 0, iter(())
    is_text = _parses(first, width)
    if header and not is_text and re.search(rb"[^\s -~]", head.partition(b" ")[2][: 4 * width]):
        return width, _binary_blocks(chain([head], blocks), int(header[1]), width)
    return width if header or is_text else 0, _text_blocks(chain([head], blocks), width)


def _binary_blocks(blocks: Iterable[bytes], rows: int, width: int) -> Iterator[Block]:
    """A record is a word, a space and its float32 numbers. Some writers add a line end."""
    record = re.compile(rb"\n?([^ ]{0,1000}) (.{%d})" % (4 * width), re.DOTALL)
    rest = b""
    for block in blocks:
        rest, end, words, numbers = rest + block, 0, [], []
        while found := record.match(rest, end):
            words.append(found[1])
            numbers.append(found[2])
            end = found.end()
        values = np.frombuffer(b"".join(numbers), "<f4").reshape(-1, width)
        rest, rows = rest[end:], rows - len(words)
        if len(rest) > 4 * width + 1002 or not (np.abs(values) <= _LARGEST_VALUE).all():
            raise InputError("is not in word2vec's binary format, or is damaged")
        yield words, values
    if rows or rest.strip():
        raise InputError("is cut off, or does not hold as many words as its first line says")


def _text_blocks(blocks: Iterable[bytes], width: int) -> Iterator[Block]:
    line_number = 1
    for lines in map(bytes.splitlines, blocks):
        try:
            parsed = _parse(lines, width)
        except ValueError:
            bad = line_number + next(i for i, line in enumerate(lines) if not _parses(line, width))
            raise InputError(f"line {bad} is cut off, or is not a word and {width} numbers") from None
        yield parsed
        line_number += len(lines)


def _parse(lines: list[bytes], width: int) -> Block:
    words, numbers = [], []
    for raw in filter(bytes.strip, lines):
        line = raw.rstrip().replace(b"\t", b" ")
        if line.count(b" ") == width:
            word, _, rest = line.partition(b" ")
        else:
            word, *fields = line.rsplit(None, width)
            rest = b" ".join(fields) or b"none"
            # GloVe 840B has words with spaces. One that goes on in numbers like the vector's is a wider row.
            if (_LONG_DECIMAL if _LONG_DECIMAL.search(rest) else _DIGIT).search(word.partition(b" ")[2]):
                raise ValueError
        words.append(word)
        numbers.append(rest)
    values = (
        np.loadtxt(numbers, np.float32, comments=None, ndmin=2) if words else np.empty((0, width), np.float32)
    )
    if values.shape != (len(words), width) or not (np.abs(values) <= _LARGEST_VALUE).all():
        raise ValueError
    return words, values


def _parses(line: bytes, width: int) -> bool:
    try:
        _parse([line], width)
    except ValueError:
        return False
    return True


def _decoded(words: list[bytes]) -> list[str]:
    lines = b"".join(b"\n" + word.replace(b"\n", b"") for word in words)
    try:
        text = decode(lines)
    except InputError:  # word2vec cuts a long word, even inside a character
        text = lines.decode(errors="replace")
    return text.split("\n")[1:]
