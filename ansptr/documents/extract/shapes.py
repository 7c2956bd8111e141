"""How items, headings and the ends of paragraphs look where nothing marks them: in plain text and PDF."""

import re

ITEM = re.compile(
    r"([-*+–—]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|(?:\d{1,3}|[a-z]|[ivx]{2,4})\.)\s+(?=\S)"
    r"|([•◦▪▫‣⁃●○■□·∙➢►✓\ue000-\uf8ff])\s*(?=\S)"
)
CAPTION = re.compile(r"(?:Table|Figure|Fig\.) \d|(?:Note|Tip|Warning|Caution|Important):?$")
_SECTION = re.compile(
    r"(?:(?:Chapter|Part|Appendix|Article|Section)\s+(?:\d+|[A-Z]+)\b|(?:\d+|[A-Z])((?:\.\d+)+)\b|\d{1,2}\b)[.:]?\s+(?=[^\sa-z])"
)
_ENDS_SENTENCE = re.compile(r"[.!?:][\"'”’)\]]*$")
_GOES_ON = re.compile(
    r"(?:[,(/&]|\b(?:a|an|the|of|in|on|at|to|by|for|from|with|and|or|is|are|was|were|than))$"
)
_LABEL = re.compile(r"[A-Z][\w ()/-]{0,30}:\s")


def marker_of(item: re.Match[str]) -> str:
    return item[1] if item[1] and item[1][-1] in ".)" else "-"


def ends_sentence(line: str) -> bool:
    return _ENDS_SENTENCE.search(line[-6:]) is not None


def goes_on(line: str, following: str) -> bool:
    """Whether the wording alone shows that a sentence runs from one line into the next."""
    return following[:1].islower() or _GOES_ON.search(line[-8:]) is not None


def are_fields(line: str, following: str) -> bool:
    """Such as "From: Ann" and "To: Bo"."""
    return bool(_LABEL.match(line) and _LABEL.match(following))


def section_depth(line: str) -> int:
    """1 for "Chapter 2: Tools" and for "2. Tools", 2 for "2.1 Saws", and 0 for a line with no number."""
    section = _SECTION.match(line)
    return 1 + (section[1] or "").count(".") if section else 0


def may_be_heading(line: str) -> bool:
    title = line.lstrip("0123456789. ")
    return len(line) <= 100 and line[-1] not in ".,;:" and sum(map(str.isalpha, title)) * 2 > len(title)
