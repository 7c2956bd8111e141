"""The content of a tensors folder of choice questions. Rows are padded batch by batch."""

import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ansptr.choice.corpus import Choice, Choices
from ansptr.errors import InputError
from ansptr.formats.example import Example
from ansptr.store.files import Json, read_json, write_json
from ansptr.store.folders import open_folder
from ansptr.training.holdout import ENOUGH
from ansptr.vocabulary.words import WordVocabulary, load_word_vocabulary


@dataclass(frozen=True)
class ChoiceTensors:
    manifest: Json
    lexicon: WordVocabulary
    train: Choices
    valid: list[Example]
    answers: list[int]  # in `train`'s texts: the candidates of a question that lists none
    faq: dict[str, list[str]]  # the same answers' texts, with their questions, held-out ones included
    vocabulary: list[str]  # of these questions; the lexicon's may be another model's

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = open_folder(folder, "tensors")
        train, valid = (Choices.load(folder / part) for part in ("train", "valid"))
        lists = (read_json(folder / f"{name}.json") for name in ("answers", "faq", "vocabulary"))
        return cls(manifest, load_word_vocabulary(folder), train, valid.as_examples(valid.examples), *lists)


def save_choices(
    corpus: Choices, train: list[Choice], valid: list[Example], vocabulary: list[str], folder: Path
) -> None:
    if max(len(corpus.answers_seen()), *map(len, corpus.lists)) < 2:
        raise InputError("there is nothing to choose among: every question has the same one answer")
    some = random.Random(0).sample(valid, min(len(valid), ENOUGH))
    for name, part in (("train", replace(corpus, examples=train)), ("valid", Choices.of(some))):
        (folder / name).mkdir()
        part.save(folder / name)
    write_json(folder / "answers.json", corpus.answers_seen())
    write_json(folder / "faq.json", corpus.faq())
    write_json(folder / "vocabulary.json", vocabulary)
