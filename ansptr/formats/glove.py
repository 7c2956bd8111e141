"""Write vectors in GloVe's text format, and know such a file again."""

import mmap
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from ansptr.store.files import Array

_CHECKSUM = b"%010d\n"
_CHECKSUM_BYTES = len(_CHECKSUM % 0)


def write_glove(words: Iterable[str], vectors: Array, file: IO[bytes]) -> None:
    """The format has no place for a mark, so the last number's sixth to fifteenth decimals are a checksum."""
    layout = "%s%s" + " %.5f" * vectors.shape[1]
    checksum = 0
    for row, (word, vector) in enumerate(zip(words, vectors, strict=True)):
        line = (layout % ("\n" if row else "", word, *vector.tolist())).encode(errors="backslashreplace")
        checksum = zlib.crc32(line, checksum)
        file.write(line)
    file.write(_CHECKSUM % checksum)


def is_our_glove(path: Path) -> bool:
    """Whether `write_glove` wrote this file, and nobody has changed it since."""
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if not re.search(rb"\.\d{15}\n\Z", content[-32:]):
            return False
        with memoryview(content) as view:
            return content[-_CHECKSUM_BYTES:] == _CHECKSUM % zlib.crc32(view[:-_CHECKSUM_BYTES])
