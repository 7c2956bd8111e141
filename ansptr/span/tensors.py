"""The content of a tensors folder, as training reads it."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ansptr.errors import InputError
from ansptr.formats.example import Example, Gold
from ansptr.span.buckets import Bucket, load_buckets, save_buckets
from ansptr.span.corpus import NO_ANSWER, Corpus, Labelled
from ansptr.span.rows import fits_a_window, retokenize, training_rows
from ansptr.span.scores import normalize
from ansptr.span.teacher import taught
from ansptr.store.files import Array, map_array, read_json, write_json
from ansptr.store.folders import open_folder
from ansptr.store.manifests import TensorsManifest
from ansptr.text.values import whole_values
from ansptr.vocabulary.stored import Vocabulary, VocabularySource, load_vocabulary
from ansptr.vocabulary.words import rank_words

_SPLIT_ON_PURPOSE = 0.05  # share of the answers; SQuAD has 0.001
_ENOUGH_TO_TELL = 5000


@dataclass(frozen=True)
class SpanTensors:
    manifest: TensorsManifest
    vocabulary: Vocabulary
    words: list[str]
    lowered: Array  # for each word, the id of its lower case
    buckets: list[Bucket]
    valid: list[Example]

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = open_folder(folder, TensorsManifest)
        valid = [
            Example(key, question, context, tuple(map(Gold, answers)), not answers)
            for context, questions in read_json(folder / "valid.json").items()
            for key, question, answers in questions
        ]
        words, lowered = read_json(folder / "words.json"), map_array(folder / "lowered.npy")
        return cls(manifest, load_vocabulary(folder), words, lowered, load_buckets(folder), valid)


def save_tensors(
    corpus: Corpus,
    train: list[Labelled],
    valid: list[Example],
    source: VocabularySource,
    folder: Path,
    manifest: TensorsManifest,
) -> None:
    by_passage: dict[int, list[int]] = defaultdict(list)
    for example in train:
        by_passage[example.passage].append(example.question)
    source.save(
        folder, rank_words(corpus.tokens, ([passage, *asked] for passage, asked in by_passage.items()))
    )
    manifest.splits_values = _share_of_split_values(corpus, train) > _SPLIT_ON_PURPOSE
    corpus = retokenize(corpus, train, load_vocabulary(folder))
    usable = list(filter(fits_a_window, corpus.examples))
    answer_lengths = [e.last - e.first + 1 for e in usable if e.first != NO_ANSWER]
    if not answer_lengths:
        raise InputError("no training question has an answer that fits in a window")
    manifest.counts = {"train": len(usable), "valid": len(valid), "too_long": len(train) - len(usable)}
    manifest.long_answer_tokens = int(np.percentile(answer_lengths, 98, method="higher"))
    _save_words(corpus.tokens.words, folder)
    rows = training_rows(corpus, usable)
    save_buckets(taught(list(rows), manifest.teacher) if manifest.teacher else rows, folder)
    _save_valid(valid, folder)


def _share_of_split_values(corpus: Corpus, examples: list[Labelled]) -> float:
    """Of the answers that would score otherwise if they were widened to whole values."""

    def is_split(example: Labelled) -> bool:
        text, spans = corpus.texts[example.passage], corpus.tokens.spans_of(example.passage)
        start, end = int(spans[example.first, 0]), int(spans[example.last, 1])
        return normalize(text[start:end]) != normalize(text[slice(*whole_values(text, start, end))])

    answered = [example for example in examples if example.first != NO_ANSWER]
    some = answered[:: len(answered) // _ENOUGH_TO_TELL + 1]
    return sum(map(is_split, some)) / max(len(some), 1)


def _save_words(words: list[str], folder: Path) -> None:
    """Lower-case forms are added, so that training can show text as people type it."""
    numbering = {word: i for i, word in enumerate(words)}
    lowered = [numbering.setdefault(word.lower(), len(numbering)) for word in words]
    np.save(folder / "lowered.npy", np.array(lowered, np.int32))
    write_json(folder / "words.json", list(numbering))


def _save_valid(examples: list[Example], folder: Path) -> None:
    """Validation stays text: it is answered exactly as `predict` would answer it."""
    by_context: dict[str, list[object]] = {}
    for number, example in enumerate(examples):
        answers = [answer.text for answer in example.answers]
        by_context.setdefault(example.context, []).append((str(number), example.question, answers))
    write_json(folder / "valid.json", by_context)
