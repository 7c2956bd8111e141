"""The content of a tensors folder, as training reads it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ansptr.formats.example import Example, Gold
from ansptr.span.buckets import Bucket, load_buckets
from ansptr.store.files import Array, Json, map_array, read_json, write_json
from ansptr.store.folders import open_folder
from ansptr.vocabulary.word_pieces import PieceVocabulary
from ansptr.vocabulary.words import WordVocabulary, load_vocabulary


@dataclass(frozen=True)
class Tensors:
    manifest: Json
    lexicon: WordVocabulary | PieceVocabulary
    words: list[str]
    lowered: Array  # for each word, the id of its lower case
    buckets: list[Bucket]
    valid: list[Example]

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = open_folder(folder, "tensors")
        valid = [
            Example(key, question, context, tuple(map(Gold, answers)), not answers)
            for context, questions in read_json(folder / "valid.json").items()
            for key, question, answers in questions
        ]
        words, lowered = read_json(folder / "words.json"), map_array(folder / "lowered.npy")
        return cls(manifest, load_vocabulary(folder), words, lowered, load_buckets(folder), valid)


def save_words(words: list[str], folder: Path) -> None:
    """Lower-case forms are added, so that training can show text as people type it."""
    numbering = {word: i for i, word in enumerate(words)}
    lowered = [numbering.setdefault(word.lower(), len(numbering)) for word in words]
    np.save(folder / "lowered.npy", np.array(lowered, np.int32))
    write_json(folder / "words.json", list(numbering))


def save_valid(examples: list[Example], folder: Path) -> None:
    """Validation stays text: it is answered exactly as `predict` would answer it."""
    by_context: dict[str, list[object]] = {}
    for number, example in enumerate(examples):
        answers = [answer.text for answer in example.answers]
        by_context.setdefault(example.context, []).append((str(number), example.question, answers))
    write_json(folder / "valid.json", by_context)
