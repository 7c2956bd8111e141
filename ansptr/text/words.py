"""A word's other spellings, its stem and its shape."""

import re
import unicodedata
from functools import lru_cache

from ansptr.text.nltk import EnglishStemmer

SHAPES = ("capitalised", "all capitals", "has a digit", "four digits", "punctuation")
SENTENCE_ENDS = frozenset(".?!。？！")
NEGATIONS = frozenset({"not", "n't", "never", "except", "cannot"})
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be but by for if in into is it no not of on or such that the their then there "
        "these they this to was will with what which who whom when where why how do does did s",
    )
)

_PLAIN_MARKS = str.maketrans("‘’“”„«»–—−‐‑", '\'\'"""""-----')
_STEMMER = EnglishStemmer()


def plain(word: str) -> str:
    """The word in lower case, without accents or typographic marks."""
    if word.isascii():
        return word.lower()
    parts = unicodedata.normalize("NFKD", word.translate(_PLAIN_MARKS)).lower()
    return "".join(part for part in parts if not unicodedata.combining(part))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return str(_STEMMER.stem(word)) if word.isalpha() and len(word) < 40 else word


def shape(word: str) -> tuple[bool, ...]:
    """One flag for each of `SHAPES`."""
    return (
        word[:1].isupper(),
        len(word) > 1 and word.isupper(),
        any(map(str.isdigit, word)),
        len(word) == 4 and word.isdigit(),
        not any(map(str.isalnum, word)),
    )
