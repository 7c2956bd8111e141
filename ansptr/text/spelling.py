"""Mend typing mistakes with the words that a text is known to have."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher, get_close_matches

LETTERS = re.compile(r"\b[a-z]{3,30}\b", re.IGNORECASE | re.ASCII)
_SHORTEST = 4  # letters; a shorter word is one slip away from too many others
_SWAPPED, _ALIKE = 0.75, 0.82  # difflib's ratio: for the same letters in another order, and for others


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        """`words` are in lower case."""
        self._by_initial: dict[str, set[str]] = defaultdict(set)
        for word in words:
            self._by_initial[word[0]].add(word)

    def mend(self, text: str, is_word: Callable[[str], bool]) -> str:
        """First letters are trusted, so "uninstall" never becomes "install"."""

        def mended(found: re.Match[str]) -> str:
            word = found[0].lower()
            known = self._by_initial.get(word[0], set())
            if len(word) < _SHORTEST or word in known or is_word(word) or is_word(word.removesuffix("s")):
                return found[0]
            close = get_close_matches(word, known, 5, _SWAPPED)
            return next((each for each in close if _is_slip(word, each)), found[0])

        return LETTERS.sub(mended, text)


def _is_slip(typed: str, meant: str) -> bool:
    return sorted(typed) == sorted(meant) or SequenceMatcher(None, meant, typed).ratio() >= _ALIKE
