"""Plain text, with its line ends as they are, so that offsets hold."""

import gzip
import zlib
from pathlib import Path

from ansptr.errors import InputError

MAX_FILE_BYTES = 500_000_000


def read_bytes(path: Path) -> bytes:
    _check_size(path.stat().st_size)
    return path.read_bytes()


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def read_unzipped(path: Path) -> str:
    if path.suffix.lower() != ".gz":
        return read_text(path)
    try:
        with gzip.open(path) as file:
            return decode(file.read(MAX_FILE_BYTES + 1))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"is not a gzip file, or is cut off ({error})") from None


def decode(content: bytes) -> str:
    _check_size(len(content))
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"is not UTF-8 text (see line {line}); save it as UTF-8") from None


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"is over the limit of {MAX_FILE_BYTES // 10**6} MB; split it")
