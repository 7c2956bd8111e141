"""What a model knows about words before training: their vectors and how common they are."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import ClassVar

import numpy as np

from ansptr.store.files import Array
from ansptr.text.tokens import Tokens
from ansptr.text.words import NEGATIONS, SENTENCE_ENDS, SHAPES, STOP_WORDS, plain, shape, stem
from ansptr.vocabulary.features import Featurizer, featurize
from ansptr.vocabulary.vectors import Vectors
from ansptr.vocabulary.word_facts import WordFacts

MAX_VOCABULARY = 30_000
UNRANKED = 0
COMMON_IN_PASSAGES = 3
_MOST_DIGITS = 4
_USUAL_QUESTION = 24  # tokens


@dataclass(frozen=True)
class WordVocabulary:
    is_slow: ClassVar[bool] = False

    vectors: Vectors
    ranked_words: list[str]  # plain spellings, the commonest first

    @property
    def folder(self) -> Path:
        return self.vectors.folder

    def encode(self, texts: Sequence[str], words: Tokens) -> Tokens:
        return words

    def word_logits(self, logits: Array, tokens: Array, words: Array) -> Array:
        return logits

    def row_size(self, question: int, passage: int) -> tuple[int, int]:
        """Attention grows with both lengths, so long questions go together, in smaller batches."""
        return -(-question // _USUAL_QUESTION), passage

    def featurizer(self, words: Sequence[str]) -> Featurizer:
        return partial(featurize, self.describe(words))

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
        return {word: rank for rank, word in enumerate(self.ranked_words, start=1)}


NO_VOCABULARY = WordVocabulary(Vectors(Path(), "none", 0), [])


def rank_words(tokens: Tokens, passages: Iterable[Collection[int]], stored: Iterable[int] = ()) -> list[str]:
    """The commonest words of these texts, which come as one list for each passage and its questions.

    A model lists them, so a name or an account number must not be among them. The exception is a text
    that the model has `stored` anyway. Training also learns from the rest what an unknown word is like.
    """
    plains = [plain(word) for word in tokens.words]
    plain_ids, spellings = _number(plains), list(dict.fromkeys(plains))

    def words_of(texts: Iterable[int]) -> Array:
        return np.asarray(plain_ids[np.concatenate([np.empty(0, int), *map(tokens.ids_of, texts)])])

    passages = list(passages)
    counts = np.bincount(words_of(set(chain.from_iterable(passages))), minlength=len(spellings))
    spread = np.bincount(np.concatenate([np.unique(words_of(p)) for p in passages]), minlength=len(spellings))
    needed = set(words_of(stored).tolist())
    return [
        spellings[i]
        for i in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        if i in needed
        or spellings[i] in STOP_WORDS
        or (spread[i] >= COMMON_IN_PASSAGES and sum(map(str.isdigit, spellings[i])) <= _MOST_DIGITS)
    ][:MAX_VOCABULARY]


def _number(words: list[str]) -> Array:
    numbering: dict[str, int] = {}
    return np.array([numbering.setdefault(word, len(numbering)) for word in words], np.int32)
