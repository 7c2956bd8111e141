"""Gzip files, and the zip files that Office documents and e-books are, with a limit on what they hold."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from ansptr.errors import InputError
from ansptr.formats.plain import MAX_FILE_BYTES, unzipped

_ALWAYS_ALLOWED = 20_000_000  # bytes
_MOST_GROWTH = 100  # text shrinks to about a fifth, and a spreadsheet's XML to a twentieth
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def unpacked(packed: bytes) -> bytes:
    """What a gzip file holds. Other content is returned as it is."""
    content = unzipped(packed, _limit(len(packed)))
    _check_size(len(content), len(packed))
    if unzipped(content, 0) is not content:
        raise InputError("is gzipped twice")
    return content


def _limit(packed: int) -> int:
    return min(MAX_FILE_BYTES, max(_ALWAYS_ALLOWED, _MOST_GROWTH * packed))


def _check_size(size: int, packed: int) -> None:
    if size > (limit := _limit(packed)):
        raise InputError(f"unpacks to over {limit // 10**6} MB, which is the limit for a file of its size")


@contextmanager
def opened(content: bytes, extension: str) -> Iterator[ZipFile]:
    """A damaged file can fail anywhere inside the library that reads it."""
    if content.startswith(_OLD_OFFICE):
        raise InputError(f"has a password, or is in an older format; save it as .{extension} without one")
    try:
        archive = ZipFile(io.BytesIO(content))
        _check_size(sum(member.file_size for member in archive.infolist()), len(content))
        yield archive
    except InputError, ImportError:
        raise
    except Exception as error:
        raise InputError(f"is not a .{extension} file, or is damaged") from error
