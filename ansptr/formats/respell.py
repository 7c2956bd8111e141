"""Spreadsheets and pandas rewrite answers that are numbers or dates. The context has the original."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal

from ansptr.formats.example import Gold

_NUMBER = re.compile(r"(?<![\w.])(?<!\d,)(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?%?")
_DATE_PART = re.compile(r"[^\s,./-]+")
_WHOLE_DATES = (
    "%Y %m %d",
    *(f"{day} {year}" for day in ("%d %m", "%m %d", "%d %b") for year in ("%Y", "%y")),
)
_ANY_ORDER = ("dmy", "mdy", "ymd")
_DAY_ZERO = datetime(1899, 12, 30)  # of Excel's serial numbers


def respell(answer: Gold, context: str) -> Gold:
    """12.5 becomes 12.50, and 3-Jun-24 becomes 3 June 2024, where only that is in the context."""
    text = answer.text.strip()
    if answer.start is not None and "." not in text and context.startswith(answer.text, answer.start):
        return answer  # with a point it may still be cut short, as 12.5 is in 12.50
    if _NUMBER.fullmatch(digits := text.removeprefix("-")):
        value = _value(digits)
        if equal := [number for number in _NUMBER.findall(context) if _value(number) == value]:
            return answer if digits in equal else answer._replace(text=text.replace(digits, equal[0]))
    if text in context:
        return answer
    found = {spelt for form in ("NFC", "NFD") if (spelt := unicodedata.normalize(form, text)) in context}
    if len(text) <= len("2024-06-03 00:00:00"):
        matches = (re.search(_spellings(*date), context, re.IGNORECASE) for date in _dates(text))
        found |= {match[0] for match in matches if match}
    return answer._replace(text=found.pop()) if len(found) == 1 else answer


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", "").replace("%", "e-2"))


def _dates(text: str) -> Iterator[tuple[datetime, tuple[str, ...]]]:
    """Each date that it may be, with the orders in which a context may give the day, month and year."""
    parts = " ".join(_DATE_PART.findall(text.removesuffix(" 00:00:00")))
    readings = [(parts, layout, _ANY_ORDER) for layout in _WHOLE_DATES]
    for spelt, layout, orders in (
        *readings,
        (parts, "%b %y", ("my",)),
        (f"{parts} 2000", "%d %b %Y", ("dm", "md")),
    ):
        with suppress(ValueError):
            yield datetime.strptime(spelt, layout), orders
    if re.fullmatch(r"\d{5}", text):
        yield _DAY_ZERO + timedelta(int(text)), _ANY_ORDER


def _spellings(date: datetime, orders: tuple[str, ...]) -> str:
    century = r"\d\d" if orders == ("my",) else date.year // 100  # Jun-28 may have been June 1928
    parts = {
        "d": f"0?{date.day}(?:st|nd|rd|th)?",
        "m": f"(?:0?{date.month}|{date:%B}|{date:%b})",
        "y": f"(?:{century})?{date:%y}",
    }
    spellings = (r"[\s,./-]{1,3}(?:of )?".join(parts[part] for part in order) for order in orders)
    return rf"\b(?:{'|'.join(spellings)})\b"
