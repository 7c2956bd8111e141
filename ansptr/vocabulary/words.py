"""What a model knows about words before training: their vectors and how common they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ansptr.store.files import Array, hash_files, read_json, write_json
from ansptr.text.words import NEGATIONS, SENTENCE_ENDS, SHAPES, STOP_WORDS, plain, shape, stem
from ansptr.vocabulary.vectors import Vectors
from ansptr.vocabulary.word_facts import WordFacts
from ansptr.vocabulary.word_pieces import PieceVocabulary

VOCABULARY_FOLDER = "lexicon"  # its folder's name inside a tensors folder or a model
DESCRIPTION = "lexicon.json"
TRANSFORMER = "transformer"
MAX_VOCABULARY = 30_000
UNRANKED = 0


@dataclass(frozen=True)
class WordVocabulary:
    vectors: Vectors
    vocabulary: list[str]  # plain spellings, the commonest first

    def describe(self, words: Sequence[str]) -> WordFacts:
        plains = [plain(word) for word in words]
        vectors = self.vectors.lookup(words)
        ranks = np.array([self._ranks.get(word, UNRANKED) for word in plains], np.int32)
        rarity = np.log(np.where(ranks == UNRANKED, MAX_VOCABULARY, ranks)) / np.log(MAX_VOCABULARY)
        shapes = np.array([shape(word) for word in words]).reshape(-1, len(SHAPES))
        return WordFacts(
            vectors=vectors,
            ranks=ranks,
            plain_ids=_number(plains),
            stem_ids=_number([stem(word) for word in plains]),
            ends_sentence=np.array([word in SENTENCE_ENDS for word in words]),
            negates=np.array([word in NEGATIONS for word in plains]),
            is_punctuation=shapes[:, SHAPES.index("punctuation")],
            is_stop_word=np.array([word in STOP_WORDS for word in plains]),
            rarity=rarity.astype(np.float32),
            features=np.column_stack([shapes, rarity, ~vectors.any(axis=1)]).astype(np.float32),
        )

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {word: rank for rank, word in enumerate(self.vocabulary, start=1)}

    def save_description(self, parent: Path) -> None:
        vectors = {"kind": self.vectors.kind, "dimension": self.vectors.dimension}
        write_json(parent / VOCABULARY_FOLDER / DESCRIPTION, vectors | {"vocabulary": self.vocabulary})


NO_VOCABULARY = WordVocabulary(Vectors(Path(), "none", 0), [])


def load_vocabulary(parent: Path) -> WordVocabulary | PieceVocabulary:
    folder = (parent / VOCABULARY_FOLDER).resolve()
    stored = read_json(folder / DESCRIPTION)
    if stored["kind"] == TRANSFORMER:
        return PieceVocabulary(folder, stored["opening"], stored["between"], stored["closing"])
    return WordVocabulary(Vectors(folder, stored["kind"], stored["dimension"]), stored["vocabulary"])


def load_word_vocabulary(parent: Path) -> WordVocabulary:
    lexicon = load_vocabulary(parent)
    assert isinstance(lexicon, WordVocabulary)
    return lexicon


def hash_vocabulary(parent: Path) -> str:
    return hash_files(sorted((parent / VOCABULARY_FOLDER).iterdir()))


def _number(words: list[str]) -> Array:
    numbering: dict[str, int] = {}
    return np.array([numbering.setdefault(word, len(numbering)) for word in words], np.int32)
