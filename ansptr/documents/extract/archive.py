"""Office files and e-books are zip files of XML."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from ansptr.errors import InputError
from ansptr.formats.plain import MAX_FILE_BYTES

_ALWAYS_ALLOWED = 20_000_000  # bytes
_MOST_GROWTH = 100  # text shrinks to about a fifth, and a spreadsheet's XML to a twentieth
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def unpacked_limit(packed: int) -> int:
    return min(MAX_FILE_BYTES, max(_ALWAYS_ALLOWED, _MOST_GROWTH * packed))


def check_unpacked(size: int, packed: int) -> None:
    if size > (limit := unpacked_limit(packed)):
        raise InputError(f"unpacks to over {limit // 10**6} MB, which is the limit for a file of its size")


@contextmanager
def opened(content: bytes, extension: str) -> Iterator[ZipFile]:
    """A damaged file can fail anywhere inside the library that reads it."""
    if content.startswith(_OLD_OFFICE):
        raise InputError(f"has a password, or is in an older format; save it as .{extension} without one")
    try:
        archive = ZipFile(io.BytesIO(content))
        check_unpacked(sum(member.file_size for member in archive.infolist()), len(content))
        yield archive
    except (InputError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"is not a .{extension} file, or is damaged") from error
