"""Scores for each question's candidates, from a choice network or from a reader."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ansptr.choice.baselines import bm25
from ansptr.choice.corpus import Choices
from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.choice.pairs import IN_RANKING, text_pair
from ansptr.choice.story import WEIGHTS
from ansptr.choice.views import ONE_ROW, OPTIONS_IN_A_ROW, VIEWS, Item
from ansptr.formats.example import Example
from ansptr.runtimes.network import Network, on_every_core, pack
from ansptr.span.reader import Reader
from ansptr.span.scores import normalize, overlap_f1
from ansptr.store.files import Array
from ansptr.vocabulary.words import WordVocabulary

SHORTLIST = 500  # of more candidates than this, a model that reads each with the question takes BM25's best
CROSS_SHORTLIST = 100  # likewise for a transformer
_CANDIDATES_AT_ONCE = 16
_SPANS_CONSIDERED = 20


class Scorer(Protocol):
    def __call__(self, examples: Sequence[Example], /) -> list[Array]:
        """Higher is better. They are logarithms, so an ensemble adds them."""


@dataclass(frozen=True)
class NetworkScorer:
    """Reads each candidate together with its question."""

    network: Network
    vocabulary: WordVocabulary
    view: str

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        return of_shortlists(self.outputs, examples)

    def outputs(self, examples: Sequence[Example], name: str = "scores") -> list[Array]:
        """For each question, that output's row for each candidate."""
        choices = Choices.of(examples)
        lengths = np.diff(choices.tokens.bounds)
        in_a_row = self.view == ONE_ROW
        size = OPTIONS_IN_A_ROW if in_a_row else _CANDIDATES_AT_ONCE
        items, targets = [], []
        for number, row in enumerate(choices.examples):
            candidates = choices.lists[row.options]
            order = np.arange(len(candidates)) if in_a_row else np.argsort(lengths[candidates], kind="stable")
            for places in np.split(order, range(size, len(order), size)):
                items.append(Item(row.question, row.story, candidates[places]))
                targets.append((number, places))
        read = self.read(choices, items, name)
        found = [np.empty((len(example.candidates), *read[0].shape[1:])) for example in examples]
        for (number, places), rows in zip(targets, read, strict=True):
            found[number][places] = rows[: len(places)]
        return found

    def read(self, choices: Choices, items: list[Item], output: str) -> list[Array]:
        """This output's row for each item."""
        table = self.vocabulary.describe(choices.tokens.words)

        def run(batch: list[int]) -> dict[int, Array]:
            inputs = VIEWS[self.view].featurize(table, choices.tokens, [items[i] for i in batch])
            rows = np.asarray(self.network(inputs)[output])
            return dict(
                zip(batch, rows[inputs["choices"][:, 0]] if output == "candidates" else rows, strict=True)
            )

        found = {i: row for part in on_every_core(run, _batches(choices, items)) for i, row in part.items()}
        return [found[i] for i in range(len(items))]


@dataclass
class TowerScorer:
    """A score is the product of two codes, so a pool that is asked again is not encoded again."""

    encoder: NetworkScorer
    # The last pool and its codes. It is replaced whole and never changed, as threads share it.
    pool: tuple[tuple[str, ...], Array] = ((), np.empty(0))

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        pool, pool_codes = self.pool
        codes: dict[str, Array] = {}
        if new_lists := dict.fromkeys(e.candidates for e in examples if e.candidates is not pool):
            codes |= zip(pool, pool_codes, strict=True)
            missing = list(dict.fromkeys(text for texts in new_lists for text in texts if text not in codes))
            codes |= zip(missing, self._encode(missing), strict=True)
        choices = Choices.of([replace(example, candidates=("",), answers=()) for example in examples])
        items = [Item(row.question, row.story, choices.lists[0]) for row in choices.examples]
        scores = []
        for example, code in zip(examples, self.encoder.read(choices, items, "questions"), strict=True):
            if example.candidates is not pool:
                pool, pool_codes = example.candidates, np.stack([codes[text] for text in example.candidates])
            scores.append(pool_codes @ code)
        self.pool = pool, pool_codes
        return scores

    def _encode(self, texts: list[str]) -> list[Array]:
        choices = Choices.of([Example("", "", "", candidates=tuple(texts))])
        items = [Item(choices.examples[0].question, [], text[None]) for text in choices.lists[0]]
        return self.encoder.read(choices, items, "candidates")


@dataclass(frozen=True)
class CrossEncoderScorer:
    encoder: CrossEncoder
    signs: Scorer | None = None  # `StorySigns`
    weights: Sequence[float] = WEIGHTS  # of the signs and the logit, where there is a story

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        return of_shortlists(self._score, examples, CROSS_SHORTLIST)

    def _score(self, examples: Sequence[Example]) -> list[Array]:
        logits = self.encoder.score(text_pair(e, text, IN_RANKING) for e in examples for text in e.candidates)
        scores = np.split(logits, np.cumsum([len(example.candidates) for example in examples[:-1]]))
        told = [i for i, example in enumerate(examples) if example.context.strip()]
        if self.signs and told:
            for i, signs in zip(told, self.signs([examples[i] for i in told]), strict=True):
                scores[i] = np.column_stack([signs, scores[i]]) @ self.weights
        return scores


@dataclass(frozen=True)
class ReaderScorer:
    """Needs no training: how sure a reader is that the candidate holds the answer, or is its answer."""

    reader: Reader

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        return of_shortlists(self._score, examples)

    def _score(self, examples: Sequence[Example]) -> list[Array]:
        stories = [(e.question, e.context) for e in examples if e.context.strip()]
        pairs = ((e.question, text) for e in examples if not e.context.strip() for text in e.candidates)
        in_story, in_candidate = self.reader.stream(stories, _SPANS_CONSIDERED), self.reader.stream(pairs)
        scores = []
        for example in examples:
            if example.context.strip():
                spans = [(normalize(answer.text), answer.score) for answer in next(in_story)]
                offered = map(normalize, example.candidates)
                support = [sum(score * overlap_f1(words, span) for span, score in spans) for words in offered]
            else:
                support = [sum(answer.score for answer in next(in_candidate)) for _ in example.candidates]
            scores.append(np.log(np.array(support) + 1e-30))
        return scores


def shortened(examples: Sequence[Example], most: int) -> tuple[list[Example], list[Array]]:
    """With BM25's best candidates, where there are more than `most`, and the order of them all."""
    lexical = iter(bm25([example for example in examples if len(example.candidates) > most]))
    orders = [
        np.argsort(-next(lexical), kind="stable")
        if len(e.candidates) > most
        else np.arange(len(e.candidates))
        for e in examples
    ]
    pairs = zip(examples, orders, strict=True)
    return [replace(e, candidates=tuple(e.candidates[i] for i in order[:most])) for e, order in pairs], orders


def of_shortlists(
    score: Callable[[Sequence[Example]], list[Array]], examples: Sequence[Example], most: int = SHORTLIST
) -> list[Array]:
    short, orders = shortened(examples, most)
    return [
        np.append(found, found.min() - 1 - np.arange(len(order) - len(found)))[np.argsort(order)]
        for found, order in zip(score(short), orders, strict=True)
    ]


def _batches(choices: Choices, items: list[Item]) -> Iterator[list[int]]:
    lengths = np.diff(choices.tokens.bounds)
    sizes = sorted(
        (int(lengths[[item.question, *item.story]].sum() + lengths[item.candidates].max()), i)
        for i, item in enumerate(items)
    )
    return pack((i, len(items[i].candidates), length) for length, i in sizes)
