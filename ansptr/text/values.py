"""Numbers, paths and codes, which mean something else when a part is cut off."""

import re

_REACH = 300  # characters on each side of an edge
_ATOM = r"[A-Za-z\dÀ-ÖØ-öø-ɏ_µ]++"
_SIGN = r"[-−–+±~<>≤≥]?"
_CURRENCY = r"[$£€¥₹]?"
_JOINER = r"(?:/\.|::|\^[-−]|[-./\\@^]|(?<=\d)[,:–](?=\d)|(?<=\d[eE])[+−])"
_CANDIDATE = re.compile(
    rf"""(?x)
      [a-z][a-z\d+]{{1,15}}://[^\s<>"`|]*[\w/=]                         # a URL
    | (?P<before> (?<![\w)\]%°'’"”.,/–—-]) (?:
          {_SIGN}{_CURRENCY}{_SIGN}(?=\.?\d)\.?                          # -$.5
        | --?(?=[A-Za-z]) | (?:~|\.\.?)?/\.? | [A-Z]:\\ | \\\\ | \.(?=[a-z])  # --force, ~/notes, .env
      ) )?
      (?P<body> {_ATOM} (?:{_JOINER}{_ATOM})*+ )
      (?P<after> (?<=\d)(?:[%‰]|°[CF]?) | (?<=\b[A-Z])(?:\+\+|\#) )?
    """
)
# Prose that only looks like a code. Each part of these is an answer in its own right.
_PROSE = re.compile(
    r"""(?x)
      [^\W\d_]+ (?:-[^\W\d_]+)*                                  # London-based
    | [\d,.]+ (?:st|nd|rd|th|s)? (?:-[a-z]{2,})+                 # 10-year-old
    | (?i:mid|pre|post|early|late|then) - \d+ (?:st|nd|rd|th|s)? (?:-[a-z]+)*
    | [12]\d{3} [-–] (?:[12]\d{3}|1[3-9]|[2-9]\d)                # 1939–45
    | [A-Z][a-z]+ (?:/[A-Z][a-z]+)+                              # Denver/Boulder
    | (?:[a-z]{3,}|\d{4}) \. [A-Z][a-z]+                         # a missing space
    """
)


def whole_values(text: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened wherever an edge would cut a value."""
    return _value_at(text, start)[0], _value_at(text, end)[1]


def _value_at(text: str, edge: int) -> tuple[int, int]:
    if not 0 < edge < len(text) or text[edge - 1].isspace() or text[edge].isspace():
        return edge, edge
    floor = max(0, edge - _REACH)
    for match in _CANDIDATE.finditer(text, max(floor, text.rfind(" ", floor, edge)), edge + _REACH):
        if match.start() < edge < match.end():
            is_prose = (
                match["body"] and not (match["before"] or match["after"]) and _PROSE.fullmatch(match["body"])
            )
            is_endless = match.end() - match.start() >= _REACH
            return (edge, edge) if is_prose or is_endless else match.span()
    return edge, edge
