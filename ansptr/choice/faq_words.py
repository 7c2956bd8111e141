"""What a question's words say about each entry of an FAQ. Stop words count, as "on" is not "off"."""

import re
import zlib
from array import array
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ansptr.choice.faq_entries import Entries
from ansptr.store.files import Array
from ansptr.text.bm25 import WORD
from ansptr.text.spelling import LETTERS, Speller
from ansptr.text.words import plain, stem

_WORD = re.compile(rf"(?:{WORD.pattern})[+#]*")  # C, C++ and C# differ
_PARTS = re.compile(r"\d+|\D+")
_CODE = re.compile(r"\d{3,}|[a-z]+\d\w*")  # a shorter number is more often an amount than a name
_NOT_IN_PAIRS = ("a", "an", "the", "my", "your")


class Shared(NamedTuple):
    """Shares are of the question's words, weighted by their rarity."""

    in_entry: Array  # for each answer, the share that it or its wordings have
    pairs: Array  # likewise of neighbouring words, which tell "miles to km" from "km to miles"
    other_code: Array  # whether it is about another code, as error 1080 is for error 1090
    in_wording: Array  # for each wording
    is_same: Array  # for each wording, whether it has just the same words
    unknown: float  # the share that no entry has


class FaqWords:
    def __init__(self, entries: Entries, stored: dict[str, Array]) -> None:
        self._entries, self._keys, self._texts = entries, stored["keys"], stored["texts"]
        self.speller = Speller(stored["spellings"].tobytes().decode().split())

    def compare(self, question: str) -> Shared:
        entries, words = self._entries, _words(question)
        count, stems = len(entries.wordings), _stems(words)
        in_entry, in_wording, unknown = self._shares(set(stems))
        other_code = np.zeros(len(entries.answers), bool)
        for code in filter(_CODE.fullmatch, words):
            always = self._of_entries(self._having(_shape(code))) == entries.counts
            other_code |= always & (self._of_entries(self._having(code)) == 0)
        is_same = np.zeros(count, bool)
        is_same[self._having(_whole(question, words))] = True
        return Shared(in_entry, self._shares(_pairs(stems))[0], other_code, in_wording, is_same, unknown)

    def _shares(self, terms: set[str]) -> tuple[Array, Array, float]:
        answers, wordings = len(self._entries.answers), len(self._entries.wordings)
        in_entry, in_text, unknown, total = np.zeros(answers), np.zeros(wordings + answers), 0.0, 1e-9
        for term in sorted(terms):
            has = self._of_entries(texts := self._having(term)) > 0
            rarity = float(np.log((answers + 1) / (has.sum() + 0.5)))
            in_entry += rarity * has
            in_text[texts] += rarity
            unknown += rarity * (not len(texts))
            total += rarity
        return in_entry / total, in_text[:wordings] / total, unknown / total

    def _having(self, term: str) -> Array:
        key = np.uint32(_key(term))
        return self._texts[self._keys.searchsorted(key) : self._keys.searchsorted(key, "right")]

    def _of_entries(self, texts: Array) -> Array:
        return np.bincount(self._entries.owners[texts], minlength=len(self._entries.answers))


def index_words(entries: Entries) -> dict[str, Array]:
    """Each term's hash beside the number of each text that has it, in the order of the hashes."""
    keys, counts, spellings = array("I"), [], set()
    for number, text in enumerate([*entries.wordings, *entries.answers]):
        words = _words(text)
        stems, codes = _stems(words), set(filter(_CODE.fullmatch, words))
        terms = {*stems, *codes}
        if number < len(entries.wordings):
            terms |= {*_pairs(stems), *map(_shape, codes), _whole(text, words)}
        keys.extend(map(_key, terms))
        counts.append(len(terms))
        spellings.update(words)
    order = np.argsort(keys, kind="stable")
    return {
        "keys": np.asarray(keys, np.uint32)[order],
        "texts": np.repeat(np.arange(len(counts), dtype=np.int32), counts)[order],
        "spellings": np.frombuffer(" ".join(sorted(filter(LETTERS.fullmatch, spellings))).encode(), np.uint8),
    }


def _words(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def _stems(words: list[str]) -> list[str]:
    return [part for word in words for part in _stems_of(word)]


@lru_cache(maxsize=100_000)
def _stems_of(word: str) -> tuple[str, ...]:
    return tuple(map(stem, _PARTS.findall(word)))


def _pairs(stems: list[str]) -> set[str]:
    return {f"{a} {b}" for a, b in pairwise(each for each in stems if each not in _NOT_IN_PAIRS)}


def _shape(code: str) -> str:
    return re.sub(r"\d", "*", code)


def _whole(text: str, words: list[str]) -> str:
    return f"={' '.join(words) or text}"


def _key(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))
