"""A spreadsheet's cell as Excel shows it, from its value and its number format."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

# These two are shown in the order of the reader's own country, which the file does not record.
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}
_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_NUMBER_PARTS = re.compile(rf"{_LITERAL}|[0#?,.]*[0#?](?:[eE][+-]0+)?|.")
_DATE_PARTS = re.compile(rf"{_LITERAL}|am/pm|y+|m+|d+|h+|s+|.", re.IGNORECASE)
_DATE_CODES = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "dddd": "%A", "ddd": "%a", "am/pm": "%p"}
_ESCAPE = re.compile("_x(00[01][0-9A-F])_")  # how a workbook stores a control code


def shown(value: Any, number_format: str | None) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    sections = (number_format or "General").split(";")
    if isinstance(value, int | float):
        if value < 0 and len(sections) > 1:
            return _number(-value, sections[1])
        return "-" * (value < 0) + _number(abs(value), sections[0])
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in sections[0])
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    if isinstance(value, datetime):
        return _date(value, _LOCAL_DATES.get(sections[0], sections[0]))
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), str(value))


def _number(value: float, layout: str) -> str:
    parts = _NUMBER_PARTS.findall(layout)
    places = [part for part in parts if re.fullmatch(r"[0#?,.]*[0#?]([eE].*)?", part)]
    if len(places) != 1:  # General; also fractions and telephone numbers, which get their plain digits
        return f"{value:.15g}".upper()
    whole, _, fraction = places[0].upper().partition("E")[0].partition(".")
    number = Decimal(f"{value:.15g}") * (100 if "%" in parts else 1)
    if "E" in places[0].upper():
        digits = f"{value:.{len(fraction)}E}"
    else:
        with localcontext(rounding=ROUND_HALF_UP):
            digits = f"{number:{',' * (',' in whole)}.{len(fraction)}f}"
        integer, _, decimals = digits.partition(".")
        decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
        digits = integer.zfill(whole.count("0")) + "." * bool(decimals) + decimals
    return "".join(digits if part == places[0] else _literal(part) for part in parts).strip()


def _date(value: datetime, layout: str) -> str:
    parts = _DATE_PARTS.findall(layout)
    codes = "".join(part[0] if part[0] in "ymdhs" else "" for part in map(str.lower, parts))
    hour = (value.hour % 12 or 12) if "am/pm" in layout.lower() else value.hour
    text, seen = "", 0
    for part in parts:
        code = part.lower()
        is_minute = codes[seen - 1 : seen] == "h" or codes[seen + 1 : seen + 2] == "s"
        numbers = {
            "d": value.day,
            "m": value.minute if is_minute else value.month,
            "h": hour,
            "s": value.second,
        }
        seen += code[0] in "ymdhs"
        if code in _DATE_CODES:
            text += value.strftime(_DATE_CODES[code])
        else:
            text += f"{numbers[code[0]]:0{len(code)}}" if code[0] in numbers else _literal(part)
    return text.strip()


def _literal(part: str) -> str:
    if part[0] == "[":  # a colour or a locale shows nothing, and [$£-809] shows its sign
        return part[2:-1].partition("-")[0] if part.startswith("[$") else ""
    return "" if part[0] in "_*" else part[1:] if part[0] == "\\" else part.strip('"')
