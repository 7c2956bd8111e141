"""Exact answers out of your own text."""

from importlib import import_module
from typing import TYPE_CHECKING

from ansptr.errors import InputError
from ansptr.formats.predictions import Answer

if TYPE_CHECKING:
    from ansptr.choice.ranker import Ranker
    from ansptr.documents.collection import Documents
    from ansptr.span.reader import Reader

__all__ = ["Answer", "Documents", "InputError", "Ranker", "Reader"]
__version__ = "0.2.0"

_LATE = {
    "Documents": "ansptr.documents.collection",
    "Ranker": "ansptr.choice.ranker",
    "Reader": "ansptr.span.reader",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `ansptr --help` answers at once.
    if name in _LATE:
        return getattr(import_module(_LATE[name]), name)
    raise AttributeError(f"module 'ansptr' has no attribute {name!r}")
