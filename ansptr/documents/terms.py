"""The terms that passages are indexed and searched by."""

import re
from functools import lru_cache

from ansptr.text.bm25 import WORD, term

_HUMPS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_LONGEST = 64  # characters; a longer word is a hash or encoded data
# Questions are full of these and documents are not, so they would pass for rare, telling words.
_ASKING = re.compile(
    r"\b(?:i|me|my|we|our|you|your|can|could|should|would|must|am|were|been|has|have|had|many|much|from"
    r"|any|about|please|tell|whose|whats|(?:do|does|did|is|are|ca|wo|should)n['’]?t)\b|['’](?:m|ve|re|ll|d)\b",
    re.IGNORECASE,
)
_SPELT_OUT = {
    "max": "maximum",
    "min": "minimum",
    "config": "configuration",
    "env": "environment",
    "var": "variable",
    "repo": "repository",
    "app": "application",
    "info": "information",
    "dir": "directory",
    "folder": "directory",
}


def terms(text: str) -> str:
    """Stems, with a space between them."""
    return " ".join(filter(None, map(_terms, text.split())))


def question_terms(question: str) -> list[str]:
    return (terms(_ASKING.sub(" ", question)) or terms(question)).split()


def asking_term(question: str) -> str:
    """A term for the first word, which brings up the headings that are questions of the same sort."""
    return "".join(f"0{word.lower()}0" for word in WORD.findall(question)[:1])


@lru_cache(maxsize=1 << 17)
def _terms(run: str) -> str:
    words = []
    for word in WORD.findall(run):
        words.append(word[:_LONGEST])
        if re.search("[a-z][A-Z]", word) and len(word) < _LONGEST:  # appendFile is also "append file"
            words += _HUMPS.findall(word)
    stems = filter(None, map(term, words))
    return " ".join(term(_SPELT_OUT[stem]) if stem in _SPELT_OUT else stem for stem in stems)
