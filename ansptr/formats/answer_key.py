"""Which option an answer means: it may be a text, a letter or a number, and the whole file decides."""

import re
from collections.abc import Callable
from string import ascii_lowercase
from typing import NamedTuple

from ansptr.errors import InputError

_TEXT, _LABEL, _LETTER = "the option's text", "the option's label", "a letter"
_FROM_0, _FROM_1 = "a number from 0", "a number from 1"
_READING_BY_NAME = {
    "answer_text": _TEXT,
    "answer_letter": _LETTER,
    "answer_index": _FROM_0,
    "answer_idx": _FROM_0,
    "correct_index": _FROM_0,
    "answer_number": _FROM_1,
}
_PLAIN_NAMES = ("correct_answer", "correct_option", "correct_choice", "right_answer", "correct", "solution")
KEY_NAMES = ("answers", "answer", "answer_key", *_READING_BY_NAME, *_PLAIN_NAMES, "gold", "label", "key")
_MARK = re.compile(r"(?:(?:option|choice)[ _]?)?\(?([a-z]|\d{1,4})(?:[.,]0+)?[).:]?")


class Item(NamedTuple):
    place: str
    options: list[str]  # blank ones keep their places
    labels: list[str]  # the file's own, where it has any
    answers: list[str]


def names_an_option(item: Item) -> bool:
    return any(_read(item, reading) for reading in _READINGS)


def right_options(items: list[Item], column: str) -> list[list[str]]:
    read = {reading: [_read(item, reading) for item in items] for reading in _READINGS}
    fitting = [reading for reading in _READINGS if None not in read[reading]]
    if not fitting:
        return _row_by_row(items, read)
    named = _READING_BY_NAME.get(column)
    if named in fitting:
        fitting = [reading for reading in fitting if reading == named]
    elif _LABEL in fitting:  # under option_1 and option_2, a 1 is the first
        fitting = [reading for reading in fitting if reading in (_TEXT, _LABEL)]
    return [_agreed(item, {r: read[r][i] for r in fitting}) for i, item in enumerate(items)]


def _row_by_row(items: list[Item], read: dict[str, list[list[str] | None]]) -> list[list[str]]:
    """Texts and letters may be mixed, but a number means nothing without the rest of the file."""
    meanings = [
        {r: read[r][i] for r in (_TEXT, _LETTER) if read[r][i] is not None} for i in range(len(items))
    ]
    if all(meanings):
        return [_agreed(item, meant) for item, meant in zip(items, meanings, strict=True)]
    usual = min(read, key=lambda reading: read[reading].count(None))
    unread = [i for i, meant in enumerate(read[usual]) if meant is None]
    item = items[next((i for i in unread if not meanings[i]), unread[0])]
    others = f"; other rows give {usual}" if any(read[usual]) else ""
    raise InputError(f"{item.place}: the answer {_shown(item)} is not one of its options{others}")


def _agreed(item: Item, meanings: dict[str, list[str] | None]) -> list[str]:
    (first, right), *others = meanings.items()
    for other, meant in others:
        if meant != right:
            raise InputError(
                f"{item.place}: the answer {_shown(item)} could be {first} or {other}; rename its column to "
                "answer_text, answer_letter, answer_index (from 0) or answer_number (from 1)"
            )
    return right or []


def _shown(item: Item) -> str:
    return repr(", ".join(item.answers)[:40])


def _read(item: Item, reading: str) -> list[str] | None:
    """The options that the answers mean, or None if one of them means nothing."""
    right = []
    for answer in item.answers:
        position = _READINGS[reading](item, answer)
        if position is None or not 0 <= position < len(item.options) or not item.options[position]:
            return None
        right.append(item.options[position])
    return right


def _by_text(item: Item, answer: str) -> int | None:
    if answer in item.options:
        return item.options.index(answer)
    return _position(_loosely(answer), [_loosely(option) for option in item.options])


def _loosely(text: str) -> str:
    return re.sub(r"^(-?\d+)\.0$", r"\1", " ".join(text.casefold().split()))  # pandas writes 2 as 2.0


def _mark(answer: str) -> str:
    """`(B)` and `Option B` are `b`."""
    return match[1] if (match := _MARK.fullmatch(answer.lower())) else answer.lower()


def _position(value: str, values: list[str]) -> int | None:
    return values.index(value) if value in values else None


def _by_number(answer: str, first: int) -> int | None:
    return int(mark) - first if re.fullmatch(r"\d{1,4}", mark := _mark(answer)) else None


_READINGS: dict[str, Callable[[Item, str], int | None]] = {
    _TEXT: _by_text,
    _LETTER: lambda _, answer: _position(_mark(answer), list(ascii_lowercase)),
    _LABEL: lambda item, answer: _position(_mark(answer), item.labels),
    _FROM_0: lambda _, answer: _by_number(answer, 0),
    _FROM_1: lambda _, answer: _by_number(answer, 1),
}
