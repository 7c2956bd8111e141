"""What the user is told while files are indexed."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ansptr.documents.files import NOT_A_DOCUMENT
from ansptr.progress import log, progress_bar, some_of

Progress = Callable[[int, int], object]  # files read so far, and files to read

_MOST_NAMED = 20
_BAR_FROM = 2_000_000  # bytes


def log_skipped(skipped: dict[str, str], partly: set[str], named: set[str]) -> None:
    """Pictures, programs and the like are summed up, unless the user named them."""
    others, shown = [], 0
    for source, reason in skipped.items():
        suffix = Path(source).suffix.lower()
        if source not in named and (
            reason == NOT_A_DOCUMENT or (not suffix and reason.startswith("is not text"))
        ):
            others.append(_one_line(suffix) or "no extension")
            continue
        shown += 1
        level = logging.WARNING if shown <= _MOST_NAMED else logging.DEBUG
        log.log(level, "Skipped %s%s: %s", "part of " * (source in partly), _one_line(source), reason)
    if shown > _MOST_NAMED:
        log.warning("Skipped %d more; --verbose names them", shown - _MOST_NAMED)
    if others:
        what = "files that are not documents" if others[1:] else "file that is not a document"
        log.warning("Skipped %d %s (%s)", len(others), what, some_of(list(dict.fromkeys(others)), 6))


def _one_line(name: str) -> str:
    return " ".join(name.splitlines())


@contextmanager
def reporting(files: int, size: int, progress: Progress | None) -> Iterator[Callable[[int], None]]:
    done = 0

    def advance(more: int) -> None:
        nonlocal done
        done += more
        move_bar(more)
        if progress:
            progress(done, files)

    with progress_bar(f"Indexing {files:,} files", files * (size >= _BAR_FROM and not progress)) as move_bar:
        if files and progress:
            progress(0, files)
        yield advance
