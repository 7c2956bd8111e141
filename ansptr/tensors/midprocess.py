"""The second stage: a tokens folder and word vectors to a tensors folder."""

from collections import Counter
from pathlib import Path

import numpy as np

from ansptr.errors import InputError
from ansptr.storage import Json, hash_files, new_folder, open_folder
from ansptr.tensors.buckets import save_buckets
from ansptr.tensors.folder import save_valid, save_words
from ansptr.tensors.glove import import_glove
from ansptr.tensors.holdout import hold_out
from ansptr.tensors.lexicon import LEXICON, MAX_VOCABULARY, Lexicon
from ansptr.tensors.pieces import import_pieces
from ansptr.tensors.rows import fits_a_window, training_rows
from ansptr.tensors.vectors import Vectors
from ansptr.text.corpus import NO_ANSWER, Corpus, Labelled
from ansptr.text.words import plain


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
    input_hashes = [open_folder(folder, "tokens")["input_hash"] for folder in (tokens, valid) if folder]
    corpus = Corpus.load(tokens)
    if valid:
        valid_corpus = Corpus.load(valid)
        train, held, unit = corpus.examples, valid_corpus.examples, str(valid)
    else:
        valid_corpus = corpus
        train, held, unit = hold_out(corpus.examples)
    usable = list(filter(fits_a_window, train))
    answer_lengths = [e.last - e.first + 1 for e in usable if e.first != NO_ANSWER]
    if not answer_lengths:
        raise InputError(f"{tokens}: no training question has an answer that fits in a window")

    manifest: Json = {
        "input_hash": "+".join(input_hashes),
        "settings": {"vectors": vectors and Path(vectors).name, "held_out": unit},
        "counts": {"train": len(usable), "valid": len(held), "too_long": len(train) - len(usable)},
        "long_answer_tokens": int(np.percentile(answer_lengths, 98, method="higher")),
    }
    with new_folder(output, "tensors", manifest) as folder:
        if init:
            open_folder(init, "model")
            Lexicon.load(init).copy_into(folder)
        else:
            table = _import_vectors(vectors, folder / LEXICON, dimension)
            Lexicon(table, _vocabulary(corpus, usable)).save_beside_vectors()
        save_words(corpus.tokens.words, folder)
        save_buckets(training_rows(corpus, usable), folder)
        save_valid([valid_corpus.as_example(example) for example in held], folder)
        manifest["lexicon_hash"] = hash_files(sorted((folder / LEXICON).iterdir()))
    return manifest


def _import_vectors(source: str | None, folder: Path, dimension: int | None) -> Vectors:
    folder.mkdir()
    if source is None:
        return Vectors(folder, "none", 0)
    path = Path(source)
    # A mistyped file name should not be looked up on the network.
    hub_name = len(path.parts) <= 2 and not path.suffix and not path.is_absolute()
    if path.is_dir() or (hub_name and not path.exists()):
        return import_pieces(source, folder, dimension)
    return import_glove(path, folder, dimension)


def _vocabulary(corpus: Corpus, examples: list[Labelled]) -> list[str]:
    texts = {text for example in examples for text in (example.passage, example.question)}
    occurrences = np.bincount(np.concatenate([corpus.tokens.ids_of(text) for text in texts]))
    counts: Counter[str] = Counter()
    for word, count in zip(corpus.tokens.words, occurrences.tolist(), strict=False):
        counts[plain(word)] += count
    # Words seen once stay unranked, so that training meets unknown words as prediction will.
    return [word for word, count in counts.most_common(MAX_VOCABULARY) if count > 1]
