"""Rankings that need no network."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ansptr.choice.corpus import Choices
from ansptr.choice.evidence import sliding_window
from ansptr.formats.example import Example
from ansptr.store.files import Array
from ansptr.text.bm25 import Index
from ansptr.vocabulary.features import pad
from ansptr.vocabulary.words import NO_VOCABULARY


def bm25(examples: Sequence[Example]) -> list[Array]:
    """The question searches the candidates. With a story, it and each candidate search the sentences."""
    choices = Choices.of([example for example in examples if example.context.strip()])
    stories = (tuple(choices.texts[i] for i in row.story) for row in choices.examples)
    scores = []
    for example in examples:
        if example.context.strip():
            index = _index(next(stories))
            scores.append(
                np.array([index.scores(f"{example.question} {c}").max() for c in example.candidates])
            )
        else:
            scores.append(_index(example.candidates).scores(example.question))
    return scores


def window_and_distance(examples: Sequence[Example]) -> list[Array]:
    """MCTest's baseline. Without a story, the window slides over each candidate instead."""
    choices = Choices.of(examples)
    table = NO_VOCABULARY.describe(choices.tokens.words)
    ids_of = choices.tokens.ids_of
    scores = []
    for row in choices.examples:
        question, candidates = ids_of(row.question), [ids_of(i) for i in choices.lists[row.options]]
        if len(story := np.concatenate([question[:0], *map(ids_of, row.story)])):
            scores.append(np.subtract(*sliding_window(table, story, question, pad(candidates))))
        else:
            nothing = pad([question[:0]])
            scores.append(
                np.array([sliding_window(table, pad([c])[0], question, nothing)[0][0] for c in candidates])
            )
    return scores


@lru_cache(maxsize=1)
def _index(texts: tuple[str, ...]) -> Index:
    return Index(texts)


BASELINES = {"bm25": bm25, "sliding-window": window_and_distance}
