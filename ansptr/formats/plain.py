"""Plain text, with its line ends as they are, so that offsets hold."""

import codecs
import gzip
import io
import re
import zlib
from pathlib import Path

from ansptr.errors import InputError

MAX_FILE_BYTES = 500_000_000
_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Browsers read a declared Latin-1 as Windows-1252, and take UTF-16 only from a byte order mark.
_OVERRULED_CHARSETS = re.compile(r"iso.?8859.?1|latin.?1|utf.*")
_NO_FIT = "latin-1"  # decodes any bytes, so the library never goes on to guess
_CONTROL_CODES = re.compile(r"[\x00-\x07\x0e-\x19]")
_SAMPLE = 4000  # characters, of which text has under 2% control codes


def read_bytes(path: Path) -> bytes:
    check_size(path.stat().st_size)
    return path.read_bytes()


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def decode(content: bytes, *, is_html: bool = False) -> str:
    """UTF-8, UTF-16 or Windows-1252, gzipped or not. HTML may declare another encoding."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    content = unzipped(content)
    check_size(len(content))
    if content in _EMPTY:
        return ""
    charset = EncodingDetector.find_declared_encoding(content, is_html=True) if is_html else None
    declared = [charset] if charset and not _OVERRULED_CHARSETS.fullmatch(charset) else []
    decoded = UnicodeDammit(content, user_encodings=["utf-8", *declared, "windows-1252", _NO_FIT])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    is_binary = 50 * len(_CONTROL_CODES.findall(text, 0, _SAMPLE)) > min(len(text), _SAMPLE)
    if encoding in ("windows-1252", _NO_FIT) and not is_binary:
        _refuse_damaged_utf8(content)
    if is_binary or encoding == _NO_FIT:
        raise InputError("is not text in UTF-8, Windows-1252 or UTF-16 with a byte order mark")
    return text


def _refuse_damaged_utf8(content: bytes) -> None:
    """One stray byte must not turn every other é of a file into Ã©."""
    valid = content.decode("utf-8", "ignore")
    if len(valid) - len(valid.encode("ascii", "ignore")) >= len(content) - len(valid.encode()):
        before = re.split("[\udc80-\udcff]", content.decode("utf-8", "surrogateescape"), maxsplit=1)[0]
        line = before.count("\n") + 1
        raise InputError(f"mixes UTF-8 with another encoding (see line {line}); save it all as UTF-8")


def unzipped(content: bytes, limit: int = MAX_FILE_BYTES) -> bytes:
    """What a gzip file holds, up to one byte past `limit`. Other content is returned as it is."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file, or is cut off ({error})") from None


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"is over the limit of {MAX_FILE_BYTES // 10**6} MB; split it")
