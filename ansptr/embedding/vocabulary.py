"""Tokenise a corpus into a stream of ids, and count its words."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ansptr.embedding.settings import Settings
from ansptr.embedding.stream import BREAK, FIRST_WORD, RARE, Stream
from ansptr.errors import InputError
from ansptr.store.files import Array
from ansptr.text.tokens import new_numbering, split

_TOKENS_PER_WRITE = 1 << 20
_FEWEST_WINDOWS = 10


def build_stream(texts: Iterable[str], path: Path, settings: Settings) -> Stream:
    numbering = new_numbering()
    counts = np.zeros(1, np.int64)
    with path.open("wb") as file:
        for numbers in _numbered(texts, numbering):
            file.write(numbers.data)
            counts = np.pad(counts, (0, len(numbering) - len(counts)))
            counts += np.bincount(numbers, minlength=len(counts))

    spellings = [token if settings.keep_case else token.lower() for token in numbering]
    totals: Counter[str] = Counter()
    for spelling, count in zip(spellings[1:], counts[1:].tolist(), strict=True):
        totals[spelling] += count
    words = [word for word, count in totals.most_common() if count >= settings.min_count]
    index = {"": BREAK} | {word: i for i, word in enumerate(words, FIRST_WORD)}
    ids = np.array([index.get(spelling, RARE) for spelling in spellings], np.int32)
    stream = Stream(path, ids, words, np.bincount(ids, counts, FIRST_WORD).astype(np.int64), settings.seed)
    _check_size(stream, settings)
    return stream


def _numbered(texts: Iterable[str], numbering: dict[str, int]) -> Iterator[Array]:
    numbers = array("i")
    for tokens in filter(None, map(split, texts)):
        numbers.extend(map(numbering.__getitem__, tokens))
        numbers.append(BREAK)
        if len(numbers) >= _TOKENS_PER_WRITE:
            yield np.array(numbers, np.int32)
            del numbers[:]
    yield np.array(numbers, np.int32)


def _check_size(stream: Stream, settings: Settings) -> None:
    if not stream.tokens:
        raise InputError("the corpus is empty")
    needed = _FEWEST_WINDOWS * (2 * settings.window + 1)
    too_small = f"the corpus is too small for a window of {settings.window}"
    if stream.tokens < needed:
        raise InputError(f"{too_small}: it has {stream.tokens} tokens, and needs {needed}")
    if len(stream.words) < 2 or stream.counts[FIRST_WORD:].sum() < needed:
        cause = f"too few of its words occur {settings.min_count} times"
        raise InputError(f"{too_small}: {cause}; add text, or lower --min-count")
