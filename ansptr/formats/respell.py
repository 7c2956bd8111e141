"""Spreadsheets and pandas rewrite answers that are numbers or dates. The context has the original."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from ansptr.formats.example import Gold

_NUMBER = re.compile(r"(?<![\w.])(?<!\d,)(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?%?")
# Each with the orders in which a text may give its day, month and year.
_DATES = {
    "%Y-%m-%d": ("dmy", "mdy", "ymd"),
    "%Y-%m-%d 00:00:00": ("dmy", "mdy", "ymd"),
    "%d-%b-%y": ("dmy", "mdy"),
    "%d-%b-%Y": ("dmy", "mdy"),
    "%b-%y": ("my",),
    "%d-%b": ("dm", "md"),
}


def respell(answer: Gold, context: str) -> Gold:
    """12.5 becomes 12.50, and 3-Jun-24 becomes 3 June 2024, where only that is in the context."""
    text = answer.text.strip()
    if answer.start is not None and "." not in text and context.startswith(answer.text, answer.start):
        return answer  # with a point it may still be cut short, as 12.5 is in 12.50
    if _NUMBER.fullmatch(digits := text.removeprefix("-")):
        value = _value(digits)
        equal = [number for number in _NUMBER.findall(context) if _value(number) == value]
        return (
            answer._replace(text=text.replace(digits, equal[0])) if equal and digits not in equal else answer
        )
    if "-" in text and text not in context and (found := _find_date(text, context)):
        return answer._replace(text=found)
    return answer


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", "").replace("%", "e-2"))


def _find_date(text: str, context: str) -> str | None:
    for layout, orders in _DATES.items():
        with suppress(ValueError):
            year = ("", "") if "y" in orders[0] else (" 2000", " %Y")  # a leap year, for 29-Feb
            date = datetime.strptime(text + year[0], layout + year[1])
            parts = {
                "d": f"0?{date.day}(?:st|nd|rd|th)?",
                "m": f"(?:0?{date.month}|{date:%B}|{date:%b})",
                "y": rf"(?:\d\d)?{date:%y}" if "%y" in layout else f"(?:{date.year // 100})?{date:%y}",
            }
            spellings = (r"[\s,./-]{1,3}(?:of )?".join(parts[part] for part in order) for order in orders)
            if match := re.search(rf"\b(?:{'|'.join(spellings)})\b", context, re.IGNORECASE):
                return match[0]
    return None
