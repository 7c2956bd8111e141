"""The second stage: a tokens folder and word vectors to a tensors folder."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ansptr.choice.corpus import Choices
from ansptr.choice.tensors import save_choices
from ansptr.errors import InputError
from ansptr.span.buckets import save_buckets
from ansptr.span.corpus import NO_ANSWER, Corpus
from ansptr.span.rows import fits_a_window, in_pieces, training_rows
from ansptr.span.tensors import save_valid, save_words
from ansptr.store.builtin import STARTER
from ansptr.store.files import Json
from ansptr.store.folders import copy_folder, new_folder, open_folder, task_of
from ansptr.store.hub import is_hub_name
from ansptr.text.tokens import Tokens
from ansptr.text.words import plain
from ansptr.training.holdout import hold_out
from ansptr.vocabulary.checkpoint_vectors import import_checkpoint_vectors
from ansptr.vocabulary.glove import import_glove
from ansptr.vocabulary.vectors import Vectors
from ansptr.vocabulary.word_pieces import PieceVocabulary
from ansptr.vocabulary.words import (
    MAX_VOCABULARY,
    VOCABULARY_FOLDER,
    WordVocabulary,
    hash_vocabulary,
    load_vocabulary,
)


@dataclass(frozen=True)
class _Words:
    """Where the lexicon comes from: a model, a vector file, or neither."""

    init: Path | None
    vectors: str | None
    dimension: int | None

    def save(self, folder: Path, vocabulary: list[str]) -> None:
        if self.init:
            copy_folder(self.init / VOCABULARY_FOLDER, folder / VOCABULARY_FOLDER)
        else:
            WordVocabulary(self._import(folder / VOCABULARY_FOLDER), vocabulary).save_description(folder)

    def _import(self, folder: Path) -> Vectors:
        folder.mkdir()
        if self.vectors is None:
            return Vectors(folder, "none", 0)
        if Path(self.vectors).is_dir() or is_hub_name(self.vectors):
            return import_checkpoint_vectors(self.vectors, folder, self.dimension)
        return import_glove(Path(self.vectors), folder, self.dimension)


def midprocess(
    tokens: Path,
    output: Path,
    *,
    vectors: str | None = None,
    dimension: int | None = None,
    valid: Path | None = None,
    init: Path | None = None,
) -> Json:
    """Write the tensors folder, and return its manifest."""
    if init and (vectors or dimension):
        raise InputError("--init keeps that model's vectors; leave out --vectors and --dimension")
    if dimension and not vectors:
        raise InputError("--dimension describes --vectors; give both, or neither")
    if init and not (open_folder(init, "model") and (init / VOCABULARY_FOLDER).is_dir()):
        raise InputError(f"{init}: is a baseline, which has nothing to fine-tune")
    sources = [open_folder(folder, "tokens") for folder in (tokens, valid) if folder]
    task, valid_task = task_of(sources[0]), task_of(sources[-1])
    if task != valid_task:
        raise InputError(f"{valid}: holds {valid_task} questions, but {tokens} holds {task} questions")
    manifest: Json = {
        "task": task,
        "input_hash": "+".join(source["input_hash"] for source in sources),
        "settings": {"vectors": vectors and Path(vectors).name, "held_out": valid and str(valid)},
    }
    with new_folder(output, "tensors", manifest) as folder:
        if task == "span":
            _save_spans(tokens, valid, _Words(init, vectors, dimension), folder, manifest)
        else:
            words = _Words(init or (None if vectors else STARTER), vectors, dimension)
            _save_choices(tokens, valid, words, folder, manifest)
        manifest["lexicon_hash"] = hash_vocabulary(folder)
    return manifest


def _save_spans(tokens: Path, valid: Path | None, words: _Words, folder: Path, manifest: Json) -> None:
    corpus = Corpus.load(tokens)
    if words.init and isinstance(lexicon := load_vocabulary(words.init), PieceVocabulary):
        corpus = in_pieces(corpus, lexicon)
    if valid:
        valid_corpus = Corpus.load(valid)
        train, held = corpus.examples, valid_corpus.examples
    else:
        valid_corpus = corpus
        train, held, manifest["settings"]["held_out"] = hold_out(corpus.examples)
    usable = list(filter(fits_a_window, train))
    answer_lengths = [e.last - e.first + 1 for e in usable if e.first != NO_ANSWER]
    if not answer_lengths:
        raise InputError(f"{tokens}: no training question has an answer that fits in a window")
    manifest["counts"] = {"train": len(usable), "valid": len(held), "too_long": len(train) - len(usable)}
    manifest["long_answer_tokens"] = int(np.percentile(answer_lengths, 98, method="higher"))
    words.save(folder, _vocabulary(corpus.tokens, (text for e in usable for text in (e.passage, e.question))))
    save_words(corpus.tokens.words, folder)
    save_buckets(training_rows(corpus, usable), folder)
    save_valid([valid_corpus.as_example(example) for example in held], folder)


def _save_choices(tokens: Path, valid: Path | None, words: _Words, folder: Path, manifest: Json) -> None:
    if words.init and isinstance(load_vocabulary(words.init), PieceVocabulary):
        raise InputError(f"{words.init}: a transformer can be fine-tuned on span questions only")
    corpus = Choices.load(tokens)
    if valid:
        valid_corpus = Choices.load(valid)
        train, held = corpus.examples, valid_corpus.examples
    else:
        valid_corpus = corpus
        train, held, manifest["settings"]["held_out"] = hold_out(corpus.examples)
    manifest["counts"] = {"train": len(train), "valid": len(held)}
    listed = (text for options in {e.options for e in train} for text in corpus.lists[options].tolist())
    vocabulary = _vocabulary(
        corpus.tokens, [*listed, *(t for e in train for t in (e.question, *e.story, *e.right))], 1
    )
    words.save(folder, vocabulary)
    save_choices(corpus, train, valid_corpus.as_examples(held), vocabulary, folder)


def _vocabulary(tokens: Tokens, texts: Iterable[int], least: int = 2) -> list[str]:
    occurrences = np.bincount(np.concatenate([tokens.ids_of(text) for text in set(texts)]))
    counts: Counter[str] = Counter()
    for word, count in zip(tokens.words, occurrences.tolist(), strict=False):
        counts[plain(word)] += count
    # Words seen once stay unranked, so that training meets unknown words as prediction will.
    return [word for word, count in counts.most_common(MAX_VOCABULARY) if count >= least]
