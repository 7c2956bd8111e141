"""Files that may be too large to hold, such as a corpus or word vectors, a block at a time."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.plain import decode

_BLOCK_BYTES = 1 << 21
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))  # of a character in UTF-8


def read_lines(path: Path) -> Iterator[str]:
    """A line of megabytes, as some corpora are, comes in parts."""
    before = 0
    with path.open("rb") as file:
        for block in read_blocks(file):
            try:
                yield from decode(block).splitlines()
            except InputError as error:
                raise InputError(f"what follows line {before} {error}" if before else str(error)) from None
            before += block.count(b"\n")


def read_blocks(file: Any) -> Iterator[bytes]:
    """A buffered file's bytes, cut at line ends where it has them. Gzip is undone, and UTF-16 made UTF-8."""
    try:
        file = gzip.open(file) if file.peek(2).startswith(b"\x1f\x8b") else file  # noqa: SIM115
        reads: Iterator[bytes] = iter(lambda: file.read(_BLOCK_BYTES), b"")
        if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            reads = map(str.encode, codecs.iterdecode(reads, "utf-16"))
        held = next(reads, b"").removeprefix(codecs.BOM_UTF8)
        for more in reads:
            last_character = len(held.rstrip(_CONTINUATION_BYTES)) - 1
            end = held.rfind(b"\n") + 1 or held.rfind(b"\r") + 1 or held.rfind(b" ") + 1 or last_character
            yield held[:end]
            held = held[end:] + more
        yield held
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"is damaged or cut off ({error})") from None
