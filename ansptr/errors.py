"""The one exception that stands for a user's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user can fix. Its message is one line that names the cause."""


class DivergedError(InputError):
    """The loss stopped being a number before there were any weights to keep."""


@contextmanager
def file_errors() -> Iterator[None]:
    """A missing file or a full disk is the user's to fix."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error
