"""The content of a tensors folder of choice questions. Rows are padded batch by batch."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ansptr.choice.corpus import Choice, Choices
from ansptr.errors import InputError
from ansptr.formats.example import Example
from ansptr.store.builtin import STARTER
from ansptr.store.files import read_json, write_json
from ansptr.store.folders import open_folder
from ansptr.store.manifests import TensorsManifest
from ansptr.training.holdout import ENOUGH
from ansptr.vocabulary.stored import VocabularySource, load_vocabulary, of_words
from ansptr.vocabulary.word_pieces import PieceVocabulary
from ansptr.vocabulary.words import COMMON_IN_PASSAGES, WordVocabulary, rank_words


@dataclass(frozen=True)
class ChoiceTensors:
    manifest: TensorsManifest
    vocabulary: WordVocabulary
    train: Choices
    valid: list[Example]
    answers: list[int]  # in `train`'s texts: the candidates of a question that lists none
    faq: dict[str, list[str]]  # the same answers' texts, with their questions, held-out ones included
    ranked_words: list[str]  # of these questions; the vocabulary's may be another model's

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = open_folder(folder, TensorsManifest)
        train, valid = (Choices.load(folder / part) for part in ("train", "valid"))
        lists = (read_json(folder / f"{name}.json") for name in ("answers", "faq", "vocabulary"))
        return cls(
            manifest, of_words(load_vocabulary(folder)), train, valid.as_examples(valid.examples), *lists
        )

    def with_candidates(self, rows: Sequence[Choice]) -> list[Example]:
        """Training questions. One that lists no candidates gets the answers seen."""
        answers = tuple(self.faq)
        return [example.among(answers) for example in self.train.as_examples(rows)]


def save_tensors(
    corpus: Choices,
    train: list[Choice],
    valid: list[Example],
    source: VocabularySource,
    folder: Path,
    manifest: TensorsManifest,
) -> None:
    if max(len(corpus.answers_seen()), *map(len, corpus.lists)) < 2:
        raise InputError("there is nothing to choose among: every question has the same one answer")
    ranked_words = _rank_words(corpus, train)
    if source.model and isinstance(load_vocabulary(source.model), PieceVocabulary):
        source = replace(source, model=STARTER)  # a transformer takes the texts, and brings its own tokeniser
    source.save(folder, ranked_words)
    some = random.Random(0).sample(valid, min(len(valid), ENOUGH))
    manifest.counts = {"train": len(train), "valid": len(some)}
    for name, part in (("train", replace(corpus, examples=train)), ("valid", Choices.of(some))):
        (folder / name).mkdir()
        part.save(folder / name)
    write_json(folder / "answers.json", corpus.answers_seen())
    write_json(folder / "faq.json", corpus.faq())
    write_json(folder / "vocabulary.json", ranked_words)


def _rank_words(corpus: Choices, train: list[Choice]) -> list[str]:
    by_passage: dict[object, set[int]] = defaultdict(set)
    for row in train:
        by_passage[row.passage].update((row.question, *row.story, *row.right))
    # A list counts once for each passage that it goes with, without being copied into each.
    uses = Counter(options for _, options in {(row.passage, row.options) for row in train})
    lists = [corpus.lists[options] for options, n in uses.items() for _ in range(min(n, COMMON_IN_PASSAGES))]
    asked = (row.question for row in train if corpus.is_faq_entry(row))
    stored = {*asked, *(answer for row in train for answer in row.right)}
    return rank_words(corpus.tokens, [*by_passage.values(), *lists], stored)
