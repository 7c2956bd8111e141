"""The one featuriser: padded token ids to a network's named inputs."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ansptr.store.files import Array
from ansptr.text.tokens import PADDING
from ansptr.text.words import SHAPES
from ansptr.vocabulary.word_facts import WordFacts

MATCH_FEATURES = 5
FEATURES = len(SHAPES) + 2 + MATCH_FEATURES

Inputs = dict[str, Array]
Layout = dict[str, tuple[tuple[int | None, ...], str]]  # each input's shape and type
Masks = tuple[Array, Array]  # of the passages and of the questions: false on padding


class Featurizer(Protocol):
    def __call__(self, passage: Array, question: Array, masks: Masks | None = None) -> Inputs: ...


def input_layout(dimension: int) -> Layout:
    """The first two axes are batch and token."""
    layout = {
        "vectors": ((None, None, dimension), "float32"),
        "ranks": ((None, None), "int32"),
        "features": ((None, None, FEATURES), "float32"),
        "mask": ((None, None), "bool"),
    }
    return {f"{side}_{key}": spec for side in ("passage", "question") for key, spec in layout.items()}


def pad(rows: Sequence[Array], length: int | None = None) -> Array:
    padded = np.full((len(rows), length or max(1, *map(len, rows))), PADDING, np.int32)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def featurize(table: WordFacts, passage: Array, question: Array, masks: Masks | None = None) -> Inputs:
    """`passage` and `question` are (batch, token) ids, padded on the right."""
    passage_mask, question_mask = masks or (passage != PADDING, question != PADDING)
    real = passage_mask[:, :, None] & question_mask[:, None, :]
    spellings = (np.arange(len(table.ranks), dtype=np.int32), table.plain_ids, table.stem_ids)
    # each (batch, passage, question)
    matches = [(ids[passage][:, :, None] == ids[question][:, None, :]) & real for ids in spellings]
    same_stem = matches[-1].astype(np.float32)

    # A question word that occurs once in the passage tells more than one that is everywhere.
    uniqueness = same_stem.max(axis=1) / np.maximum(same_stem.sum(axis=1), 1)  # (batch, question)
    weights = table.rarity[question] * question_mask
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-6)
    in_sentence = _in_same_sentence(matches[-1], table.ends_sentence[passage])
    overlap = (in_sentence * weights[:, None, :]).sum(axis=2)  # (batch, passage)

    of_passage = [*(m.any(axis=2) for m in matches), (same_stem * uniqueness[:, None]).max(2), overlap]
    of_question = [*(m.any(axis=1) for m in matches), uniqueness, weights]
    inputs = _side("passage", table, passage, of_passage) | _side("question", table, question, of_question)
    return inputs | {"passage_mask": passage_mask, "question_mask": question_mask}


def _in_same_sentence(matches: Array, ends_sentence: Array) -> Array:
    """(batch, passage, question): does this token's sentence hold that question word?"""
    begins = np.roll(ends_sentence, 1, axis=1)
    begins[:, 0] = True
    flat = matches.reshape(begins.size, -1)
    by_sentence = np.logical_or.reduceat(flat, np.flatnonzero(begins), axis=0)
    return np.reshape(by_sentence[begins.cumsum() - 1], matches.shape)


def _side(side: str, table: WordFacts, ids: Array, match_features: list[Array]) -> Inputs:
    return {
        f"{side}_vectors": table.vectors[ids],
        f"{side}_ranks": table.ranks[ids],
        f"{side}_features": np.dstack([table.features[ids], *match_features]),
    }
