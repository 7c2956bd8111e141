"""What a model knows about words before training: their vectors and how common they are."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ansptr.storage import Array, read_json, write_json
from ansptr.tensors.vectors import Vectors
from ansptr.text.words import SENTENCE_ENDS, SHAPES, plain, shape, stem

LEXICON = "lexicon"  # its folder's name inside a tensors folder or a model
MAX_VOCABULARY = 30_000
UNRANKED = 0


@dataclass(frozen=True)
class WordTable:
    """Facts about the distinct words of some texts, indexed by token id."""

    vectors: Array  # (word, dimension)
    ranks: Array  # from 1, by frequency in training; UNRANKED for rare and unseen words
    plain_ids: Array  # equal for words that differ only in case or accents
    stem_ids: Array
    ends_sentence: Array
    rarity: Array  # 0 for the commonest word, 1 for an unranked one
    features: Array  # (word, shapes + rarity + lacks a vector)


@dataclass(frozen=True)
class Lexicon:
    vectors: Vectors
    vocabulary: list[str]  # plain spellings, the commonest first

    def describe(self, words: Sequence[str]) -> WordTable:
        plains = [plain(word) for word in words]
        vectors = self.vectors.lookup(words)
        ranks = np.array([self._ranks.get(word, UNRANKED) for word in plains], np.int32)
        rarity = np.log(np.where(ranks == UNRANKED, MAX_VOCABULARY, ranks)) / np.log(MAX_VOCABULARY)
        shapes = np.array([shape(word) for word in words]).reshape(-1, len(SHAPES))
        return WordTable(
            vectors=vectors,
            ranks=ranks,
            plain_ids=_number(plains),
            stem_ids=_number([stem(word) for word in plains]),
            ends_sentence=np.array([word in SENTENCE_ENDS for word in words]),
            rarity=rarity.astype(np.float32),
            features=np.column_stack([shapes, rarity, ~vectors.any(axis=1)]).astype(np.float32),
        )

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {word: rank for rank, word in enumerate(self.vocabulary, start=1)}

    def save_beside_vectors(self) -> None:
        vectors = {"kind": self.vectors.kind, "dimension": self.vectors.dimension}
        write_json(self.vectors.folder / "lexicon.json", vectors | {"vocabulary": self.vocabulary})

    def copy_into(self, parent: Path) -> None:
        shutil.copytree(self.vectors.folder, parent / LEXICON, copy_function=shutil.copyfile)
        (parent / LEXICON).chmod(0o755)  # the original may be a read-only install

    @classmethod
    def load(cls, parent: Path) -> Self:
        folder = (parent / LEXICON).resolve()
        stored = read_json(folder / "lexicon.json")
        return cls(Vectors(folder, stored["kind"], stored["dimension"]), stored["vocabulary"])


def _number(words: list[str]) -> Array:
    numbering: dict[str, int] = {}
    return np.array([numbering.setdefault(word, len(numbering)) for word in words], np.int32)
