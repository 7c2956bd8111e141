"""A file as a person sees it: blocks of text under headings. Each type's library loads when it is met."""

import re
import stat
from importlib import import_module
from pathlib import Path

from ansptr.documents.extract.archive import unpacked
from ansptr.documents.extract.document import Block, Document, Location, Place, locate
from ansptr.errors import InputError
from ansptr.formats.plain import decode, read_bytes

__all__ = [
    "EDITION",
    "Block",
    "Document",
    "Location",
    "Place",
    "extract",
    "extract_text",
    "is_supported",
    "locate",
]

EDITION = 5  # Raise it when any file would give other blocks, so that stored indexes are built again.

# The module that reads each type of text. The binary types' modules are named after them.
_TEXT = {
    **dict.fromkeys(("txt", "text", "adoc"), "plain_text"),
    **dict.fromkeys(("md", "markdown", "mdx"), "markdown"),
    **dict.fromkeys(("html", "htm", "xhtml"), "html"),
    **dict.fromkeys(("csv", "tsv"), "csv"),
    "rst": "rst",
}
_BINARY = frozenset({"pdf", "docx", "pptx", "xlsx", "epub"})
_NO_EXTENSION = re.compile(
    r"[^.]+(?:-\d+\.\d+)?|(?i:readme|news|changelog|licen[cs]e|copying|todo)\.(?:[A-Z]\w+|source)"
)


def is_supported(path: Path) -> bool:
    """Whether the name is that of a document, and not of a picture, a program or the like."""
    kind = _kind(path)
    return (kind in _TEXT or kind in _BINARY) and not path.name.startswith("~$")  # Office's lock files


def extract(path: Path) -> Document:
    """Raises InputError with the cause, worded to follow the file's name: "has no text"."""
    if not is_supported(path):
        raise InputError("is not a type of document that can be read")
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # reading a pipe would wait for ever
            raise InputError("is not an ordinary file")
        content, kind = unpacked(read_bytes(path)), _kind(path)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if kind in _BINARY:
        document: Document = import_module(f"{__name__}.{kind}").read(content)
    else:
        document = extract_text(decode(content, is_html=_TEXT[kind] == "html"), kind)
    if not document.blocks:
        raise InputError("; ".join(["has no text", *document.notes]))
    return document


def extract_text(text: str, kind: str = "txt") -> Document:
    """`kind` is the extension that the text would have as a file. An empty text has no blocks."""
    document: Document = import_module(f"{__name__}.{_TEXT[kind]}").read(text)
    return document


def _kind(path: Path) -> str:
    name = path.name[:-3] if path.suffix.lower() == ".gz" else path.name
    if name.endswith(".rst.txt"):  # as Sphinx publishes its sources
        return "rst"
    extension = name.rpartition(".")[2].lower()
    is_known = "." in name and (extension in _TEXT or extension in _BINARY)
    return "txt" if not is_known and _NO_EXTENSION.fullmatch(name) else extension
