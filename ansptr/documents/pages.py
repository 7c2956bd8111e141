"""Text out of files and folders."""

import io
import logging
import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.plain import decode, read_bytes

_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True, slots=True)
class Page:
    """A file's text, or one page of a PDF."""

    source: str
    text: str
    number: int | None = None
    anchors: tuple[tuple[int, int], ...] = ()  # HTML: (offset in `text`, line in the file)

    def line_at(self, offset: int) -> int | None:
        if self.number:
            return None
        if self.anchors:
            return self.anchors[bisect_right(self.anchors, offset, key=lambda anchor: anchor[0]) - 1][1]
        return 1 + len(_LINE_END.findall(self.text, 0, offset))


def read_pages(paths: Iterable[Path], skipped: dict[str, str]) -> Iterator[Page]:
    """Every readable file's pages. The others go into `skipped`, with the reason."""
    seen = set()
    for named in paths:
        if not named.exists():
            raise InputError(f"{named}: no such file or folder")
        for path in _walk(named, skipped) if named.is_dir() else [named]:
            if (real := os.path.realpath(path)) in seen:
                continue
            seen.add(real)
            try:
                yield from _pages(path)
            except InputError as error:
                skipped[str(path)] = str(error)
            except OSError as error:
                skipped[str(path)] = f"cannot be read: {error.strerror}"


def _walk(folder: Path, skipped: dict[str, str]) -> Iterator[Path]:
    def note(error: OSError) -> None:
        skipped[error.filename] = f"cannot be read: {error.strerror}"

    for parent, folders, files in os.walk(folder, onerror=note):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            skipped[str(link)] = "is a link to a folder; name it to have it read"
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))


def _pages(path: Path) -> list[Page]:
    extract = _EXTRACTORS.get(path.suffix.lower())
    if extract is None or not path.is_file():
        raise InputError("is not a .txt, .md, .html or .pdf file")
    pages = [page for page in extract(str(path), read_bytes(path)) if page.text.strip()]
    if not pages:
        raise InputError("has no text" + ("; a scan needs OCR first" if extract is _pdf else ""))
    return pages


def _plain(source: str, content: bytes) -> list[Page]:
    return [Page(source, decode(content))]


def _html(source: str, content: bytes) -> list[Page]:
    from ansptr.documents.html_text import html_text

    text, anchors = html_text(content)
    return [Page(source, text, anchors=anchors)]


def _pdf(source: str, content: bytes) -> list[Page]:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        texts = [page.extract_text() for page in PdfReader(io.BytesIO(content)).pages]
    except Exception as error:  # a damaged PDF can fail anywhere inside pypdf
        raise InputError(f"is not a readable PDF ({error})") from None
    return [Page(source, text, number) for number, text in enumerate(texts, start=1)]


_EXTRACTORS: dict[str, Callable[[str, bytes], list[Page]]] = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".rst"), _plain),
    **dict.fromkeys((".html", ".htm"), _html),
    ".pdf": _pdf,
}
