"""How like each of some stored questions a new one is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ansptr.store.files import Array
from ansptr.text.tokens import Tokens, tokenize
from ansptr.text.words import plain, stem
from ansptr.vocabulary.vectors import unit_length
from ansptr.vocabulary.words import WordVocabulary

_STOP_WORD = 0.5  # of another word's weight; not 0, as "when" and "where" tell questions apart


class _Question(NamedTuple):
    words: tuple[str, ...]
    stems: dict[str, float]  # of unit length, as is the vector
    vector: Array


class Likeness(NamedTuple):
    cosines: Array  # the mean of two: between stems, and between word vectors
    same: list[int]  # those with the same words, but for case and closing marks


class StoredQuestions:
    def __init__(self, questions: Sequence[str], vocabulary: WordVocabulary) -> None:
        self._vocabulary, self._count = vocabulary, len(questions)
        tokens = tokenize(questions)
        stems = [stem(plain(word)) for word in tokens.words]
        self._having = Counter(s for i in range(self._count) for s in {stems[w] for w in tokens.ids_of(i)})
        stored = list(self._describe(tokens))
        self._vectors = np.stack([question.vector for question in stored])
        self._by_words = defaultdict(list)
        by_stem: dict[str, dict[int, float]] = defaultdict(dict)
        for place, question in enumerate(stored):
            self._by_words[question.words].append(place)
            for term, weight in question.stems.items():
                by_stem[term][place] = weight
        self._by_stem = {term: (np.array([*of]), np.array([*of.values()])) for term, of in by_stem.items()}

    def compare(self, questions: Sequence[str]) -> Iterator[Likeness]:
        for question in self._describe(tokenize(questions)):
            cosines = self._vectors @ question.vector
            for term, weight in question.stems.items():
                if term in self._by_stem:
                    places, weights = self._by_stem[term]
                    cosines[places] += weight * weights
            yield Likeness(
                cosines / (2 if question.vector.size else 1), self._by_words.get(question.words, [])
            )

    def _describe(self, tokens: Tokens) -> Iterator[_Question]:
        table = self._vocabulary.describe(tokens.words)
        words = [plain(word) for word in tokens.words]
        stems = [stem(word) for word in words]
        rarity = np.log((self._count + 1) / (np.array([self._having[term] for term in stems]) + 0.5))
        weights = (rarity * np.where(table.is_stop_word, _STOP_WORD, 1)).astype(np.float32)
        vectors = unit_length(table.vectors)
        for all_ids in map(tokens.ids_of, range(len(tokens.bounds) - 1)):
            ids = all_ids[~table.is_punctuation[all_ids]]
            terms = {stems[i]: weights[i] for i in ids}
            yield _Question(
                tuple(words[i] for i in all_ids[~table.ends_sentence[all_ids]]),
                dict(zip(terms, unit_length(np.array([*terms.values()])).tolist(), strict=True)),
                unit_length(weights[ids] @ vectors[ids]),
            )
