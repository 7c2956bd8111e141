"""Tokenised training examples: the content of a tokens folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ansptr.formats.example import Example, Gold
from ansptr.store.files import map_array, read_json, write_json
from ansptr.text.tokens import Tokens

NO_ANSWER = -1
_ARRAYS = ("ids", "spans", "bounds")


class Labelled(NamedTuple):
    id: str
    article: str
    passage: int  # into the corpus' texts, as is `question`
    question: int
    first: int  # the answer's first and last tokens, or NO_ANSWER
    last: int
    answers: list[str]


@dataclass(frozen=True)
class Corpus:
    texts: list[str]  # each distinct passage and question once
    tokens: Tokens
    examples: list[Labelled]

    def as_example(self, row: Labelled) -> Example:
        question, context = self.texts[row.question], self.texts[row.passage]
        return Example(row.id, question, context, tuple(map(Gold, row.answers)), not row.answers)

    def save(self, folder: Path) -> None:
        save_tokens(self.texts, self.tokens, folder)
        write_json(folder / "examples.json", self.examples)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*load_tokens(folder), [Labelled(*row) for row in read_json(folder / "examples.json")])


def save_tokens(texts: list[str], tokens: Tokens, folder: Path) -> None:
    write_json(folder / "texts.json", texts)
    write_json(folder / "words.json", tokens.words)
    for name in _ARRAYS:
        np.save(folder / f"{name}.npy", getattr(tokens, name))


def load_tokens(folder: Path) -> tuple[list[str], Tokens]:
    arrays = (map_array(folder / f"{name}.npy") for name in _ARRAYS)
    return read_json(folder / "texts.json"), Tokens(read_json(folder / "words.json"), *arrays)
