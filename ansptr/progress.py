"""Progress on standard error: tqdm's bar on a terminal, PyPrind's sparse one in a log."""

import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

log = logging.getLogger("ansptr")
_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@contextmanager
def progress_bar(title: str, total: int, done: int = 0) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances the bar. Silent unless the `ansptr` logger shows INFO."""
    if total <= done or not log.isEnabledFor(logging.INFO):
        yield lambda _: None
    elif sys.stderr.isatty():
        from tqdm.contrib.logging import tqdm_logging_redirect

        layout = "{l_bar}{bar}| {elapsed} gone, {remaining} left"
        with tqdm_logging_redirect(
            desc=title, total=total, initial=done, leave=False, bar_format=layout, loggers=[log]
        ) as bar:
            yield bar.update
    else:
        from pyprind import ProgBar

        lines = _LogLines(lambda: f"{title}: {(done + sparse.cnt) / total:.0%} done")
        sparse = ProgBar(total - done, stream=lines, width=20)
        yield sparse.update


class _LogLines:
    """A stream that turns each redraw of a bar into a line, as a log has no cursor to move."""

    def __init__(self, describe: Callable[[], str]) -> None:
        self.describe, self.last = describe, ""

    def write(self, text: str) -> None:
        if text.startswith("\r") and (left := text.partition("ETA: ")[2].strip()):
            if (line := f"{self.describe()}, {left} left") != self.last:  # a finished bar is drawn twice
                log.info("%s", line)
            self.last = line

    def flush(self) -> None:
        pass


def some_of(names: Sequence[str], most: int = 10) -> str:
    """The first few, for a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def printable(text: str) -> str:
    """A file's name or text must not drive the terminal. Line breaks stay."""
    return _CONTROL_CODES.sub("\N{REPLACEMENT CHARACTER}", text)
