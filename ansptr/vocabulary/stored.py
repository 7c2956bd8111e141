"""The one interface to words and to word pieces, and the folder that holds either."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

from ansptr.errors import InputError
from ansptr.store.files import Array, hash_files, read_json, write_json
from ansptr.store.folders import copy_folder
from ansptr.text.tokens import Tokens
from ansptr.vocabulary.features import Featurizer
from ansptr.vocabulary.vectors import Vectors
from ansptr.vocabulary.word_pieces import PieceVocabulary
from ansptr.vocabulary.words import WordVocabulary

VOCABULARY_FOLDER = "lexicon"  # inside a tensors folder or a model
DESCRIPTION = "lexicon.json"


class Vocabulary(Protocol):
    """How a network sees text. Its tokens are our words, or its own tokeniser's pieces."""

    is_slow: ClassVar[bool]

    @property
    def folder(self) -> Path: ...

    def encode(self, texts: Sequence[str], words: Tokens) -> Tokens:
        """The network's tokens for texts that have these words."""

    def featurizer(self, words: Sequence[str]) -> Featurizer:
        """For rows of the ids from `encode`, which came with these distinct words."""

    def word_logits(self, logits: Array, tokens: Array, words: Array) -> Array:
        """(2, token) logits to (2, word), given the spans of both."""

    def row_size(self, question: int, passage: int) -> tuple[int, int]:
        """From those lengths, a row's cost for each token and its number of tokens."""


@dataclass(frozen=True)
class VocabularySource:
    """A model whose vocabulary is kept, or else vectors to import, or neither."""

    model: Path | None
    vectors: str | None
    dimension: int | None

    def save(self, parent: Path, ranked_words: list[str]) -> None:
        from ansptr.store.hub import is_hub_name
        from ansptr.vocabulary.checkpoint_vectors import import_checkpoint_vectors
        from ansptr.vocabulary.glove import import_glove

        (folder := parent / VOCABULARY_FOLDER).mkdir()
        if self.model:
            copy_folder(self.model / VOCABULARY_FOLDER, folder)
            return
        if self.vectors is None:
            vectors = Vectors(folder, "none", 0)
        elif Path(self.vectors).is_dir() or is_hub_name(self.vectors):
            vectors = import_checkpoint_vectors(self.vectors, folder, self.dimension)
        else:
            vectors = import_glove(Path(self.vectors), folder, self.dimension)
        save_description(WordVocabulary(vectors, ranked_words), parent)


def save_description(vocabulary: WordVocabulary, parent: Path) -> None:
    vectors = {"kind": vocabulary.vectors.kind, "dimension": vocabulary.vectors.dimension}
    write_json(parent / VOCABULARY_FOLDER / DESCRIPTION, vectors | {"vocabulary": vocabulary.ranked_words})


def load_vocabulary(parent: Path) -> Vocabulary:
    folder = (parent / VOCABULARY_FOLDER).resolve()
    stored = read_json(folder / DESCRIPTION)
    if stored["kind"] == PieceVocabulary.kind:
        return PieceVocabulary(folder, stored["opening"], stored["between"], stored["closing"])
    return WordVocabulary(Vectors(folder, stored["kind"], stored["dimension"]), stored["vocabulary"])


def of_words(vocabulary: Vocabulary) -> WordVocabulary:
    """For the models that read words."""
    if not isinstance(vocabulary, WordVocabulary):
        raise InputError("a transformer's word pieces suit only that transformer")
    return vocabulary


def of_pieces(vocabulary: Vocabulary) -> PieceVocabulary:
    if not isinstance(vocabulary, PieceVocabulary):
        raise InputError(f"{vocabulary.folder.parent}: has word vectors, and not a transformer's word pieces")
    return vocabulary


def hash_vocabulary(parent: Path, *, only_vectors: bool = False) -> str:
    files = sorted((parent / VOCABULARY_FOLDER).iterdir())
    return hash_files(file for file in files if not (only_vectors and file.name == DESCRIPTION))
