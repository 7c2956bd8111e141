"""Overlapping windows over a passage that is too long to read at once."""

from typing import NamedTuple

WINDOW = 384
OVERLAP = 64


class Window(NamedTuple):
    """Tokens `start` to `end` are read. Those it sees best, `own_start` to `own_end`, are its own."""

    start: int
    end: int
    own_start: int
    own_end: int


def windows(length: int) -> list[Window]:
    """Windows of one size, whose own tokens tile the passage."""
    count = max(1, -(-(length - OVERLAP) // (WINDOW - OVERLAP)))
    size = min(length, -(-(length - OVERLAP) // count) + OVERLAP)
    starts = [(length - size) * i // max(count - 1, 1) for i in range(count)]
    seams = [0, *((starts[i - 1] + size + starts[i]) // 2 for i in range(1, count)), length]
    return [Window(start, start + size, *seams[i : i + 2]) for i, start in enumerate(starts)]
