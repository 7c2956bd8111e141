"""A file as a person sees it: blocks of text under headings. Each type's library loads when it is met."""

from importlib import import_module
from pathlib import Path

from ansptr.documents.extract.document import Block, Document, Location, Place, locate
from ansptr.errors import InputError
from ansptr.formats.plain import read_text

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

EDITION = 1  # Raise it when any file would give other blocks, so that stored indexes are built again.

_MODULES = {
    **dict.fromkeys(("", "txt", "text", "rst"), "plain_text"),
    "md": "markdown",
    "markdown": "markdown",
}


def is_supported(path: Path) -> bool:
    """Whether the name is that of a document, and not of a picture, a program or the like."""
    return _kind(path) in _MODULES


def extract(path: Path) -> Document:
    """Raises InputError with the cause, worded to follow the file's name: "has no text"."""
    if not is_supported(path):
        raise InputError("is not a type of document that can be read")
    try:
        document = extract_text(read_text(path), _kind(path))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if not document.blocks:
        raise InputError("has no text")
    return document


def extract_text(text: str, kind: str = "txt") -> Document:
    """`kind` is the extension that the text would have as a file. An empty text has no blocks."""
    document: Document = import_module(f"{__name__}.{_MODULES[kind]}").read(text)
    return document


def _kind(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]
