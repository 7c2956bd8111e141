"""Set validation examples aside, so that no passage is on both sides."""

import random
from collections import Counter
from collections.abc import Callable
from typing import Protocol

from ansptr.errors import InputError

_SHARE = 0.1
ENOUGH = 3000  # questions; more would only slow each validation down
_FEW_ARTICLES = 10


class Row(Protocol):
    @property
    def article(self) -> str: ...
    @property
    def passage(self) -> object: ...
    @property
    def question(self) -> int: ...


def hold_out[AnyRow: Row](examples: list[AnyRow]) -> tuple[list[AnyRow], list[AnyRow], str]:
    """Training examples, validation examples, and the unit that was held out whole."""
    # A passage that two articles share stays with the first of them.
    article_of = {example.passage: example.article for example in reversed(examples)}
    wanted = min(len(examples) * _SHARE, ENOUGH)
    units: dict[str, Callable[[AnyRow], object]] = {
        "articles": lambda example: article_of[example.passage],
        "passages": lambda example: example.passage,
        "questions": lambda example: example.question,  # all are about one passage
    }
    for unit, group_of in units.items():
        sizes = Counter(map(group_of, examples))
        if len(sizes) < (_FEW_ARTICLES if unit == "articles" else 2):
            continue
        groups = random.Random(0).sample(list(sizes), len(sizes))
        groups.sort(key=lambda group: sizes[group] > 2 * wanted)  # a huge one is a last resort
        held: set[object] = set()
        total = 0
        for group in groups:
            if held and (total >= wanted or sizes[group] > 2 * wanted):
                break
            held.add(group)
            total += sizes[group]
        train = [example for example in examples if group_of(example) not in held]
        return train, [example for example in examples if group_of(example) in held], unit
    raise InputError("one question is too few to train and validate on; add more, or give --valid")
