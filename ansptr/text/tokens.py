"""The one tokeniser, for training and prediction alike."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count

import numpy as np

from ansptr.store.files import Array
from ansptr.text.nltk import RegexpTokenizer

MAX_QUESTION_TOKENS = 512
PADDING = 0  # the id of the empty word

_LETTER = r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}]"
_TOKENIZER = RegexpTokenizer(
    rf"""(?x)
      (?:\p{{Lu}}\.){{2,}}                     # U.S.
    | \d++(?:[.,]\d++)++                       # 1,000.5
    | [A-Za-z]{{2,6}}(?=n['’]t\b) | n['’]t\b   # do n't, as GloVe has them
    | (?<=\w)['’](?:s|re|ve|ll|d|m)\b          # 's
    | {_LETTER}++
    | \p{{RI}}{{1,2}}+[\p{{GCB=EX}}\p{{GCB=ZWJ}}\p{{GCB=SM}}]*+  # a flag; \X is quadratic in a run of them
    | (?![\s\p{{Cf}}\p{{Cc}}])\X               # any other visible character, an emoji whole
    """
)
# NLTK gives up on a match after a few seconds, so long text goes to it in pieces.
_PIECE = re.compile(r".{1,50000}\S{0,1000}", re.DOTALL)
_SHORT_RUN = 20  # characters
_split_short_run = lru_cache(maxsize=1 << 16)(_TOKENIZER.tokenize)


@dataclass(frozen=True)
class Tokens:
    """Many texts' tokens, end to end. Text `i` has those from `bounds[i]` to `bounds[i + 1]`."""

    words: list[str]  # each distinct token once
    ids: Array  # (token,) into `words`
    spans: Array  # (token, 2) character offsets in the token's own text
    bounds: Array  # (text + 1,)

    def ids_of(self, text: int) -> Array:
        return self.ids[self.bounds[text] : self.bounds[text + 1]]

    def spans_of(self, text: int) -> Array:
        return self.spans[self.bounds[text] : self.bounds[text + 1]]


def tokenize(texts: Iterable[str]) -> Tokens:
    numbering = new_numbering()
    ids, spans, bounds = [np.empty(0, np.int32)], [np.empty((0, 2), np.int32)], [0]
    for text in texts:
        bounds.append(bounds[-1])
        for match in _PIECE.finditer(text):
            piece = match.group()
            found = list(_TOKENIZER.span_tokenize(piece))
            ids.append(np.array([numbering[piece[start:end]] for start, end in found], np.int32))
            offsets = np.fromiter(chain.from_iterable(found), np.int32)
            spans.append(offsets.reshape(-1, 2) + match.start())
            bounds[-1] += len(found)
    return Tokens(list(numbering), np.concatenate(ids), np.concatenate(spans), np.array(bounds))


def split(text: str) -> list[str]:
    """The same tokens as `tokenize` finds, without their offsets and over twice as fast."""
    tokens: list[str] = []
    for piece in _PIECE.findall(text):
        runs = piece.split()  # no token holds a space, and short runs between spaces repeat
        if max(map(len, runs), default=0) <= _SHORT_RUN:
            tokens += chain.from_iterable(map(_split_short_run, runs))
        else:
            tokens += _TOKENIZER.tokenize(piece)
    return tokens


def join(parts: list[Tokens]) -> Tokens:
    """The parts' texts in order, under one numbering of words."""
    numbering = new_numbering()
    ids = [np.array([numbering[word] for word in p.words], np.int32)[p.ids] for p in parts]
    spans = np.concatenate([part.spans for part in parts])
    bounds = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)]).cumsum()
    return Tokens(list(numbering), np.concatenate(ids), spans, bounds)


def token_holding(spans: Array, offsets: Array) -> Array:
    """For each character offset, its place among a text's token spans."""
    return np.asarray(np.minimum(spans[:, 1].searchsorted(offsets, side="right"), len(spans) - 1))


def unreadable(question_tokens: int, context_tokens: int) -> str | None:
    """Why a question cannot be put to a context, if it cannot."""
    if not question_tokens:
        return "the question is empty"
    if not context_tokens:
        return "the context is empty"
    if question_tokens > MAX_QUESTION_TOKENS:
        return f"the question is over the limit of {MAX_QUESTION_TOKENS} tokens"
    return None


def new_numbering() -> dict[str, int]:
    """Gives each word the next id when it is first looked up."""
    return defaultdict(count(PADDING + 1).__next__, {"": PADDING})
