"""The Python interface for choosing among answers."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ansptr.choice.agreement import AgreementScorer
from ansptr.choice.baselines import BASELINES
from ansptr.choice.corpus import unrankable
from ansptr.choice.cross_encoder import CrossEncoder, ranks
from ansptr.choice.faq import FaqScorer
from ansptr.choice.faq_matcher import MATCH, Matches
from ansptr.choice.faq_model import FAQ, FaqModel
from ansptr.choice.scorers import CrossEncoderScorer, NetworkScorer, ReaderScorer, Scorer, TowerScorer
from ansptr.choice.story import STORY_READER, WEIGHTS, StorySigns
from ansptr.choice.trees import TREES, TreeScorer
from ansptr.choice.views import ONE_ROW
from ansptr.errors import InputError
from ansptr.formats.example import Example
from ansptr.formats.predictions import JsonRecord
from ansptr.runtimes.load import load_network
from ansptr.span.cascade import FIRST_STAGE
from ansptr.span.pairs import as_text
from ansptr.span.reader import Reader
from ansptr.store.builtin import model_folder
from ansptr.store.files import Array, read_json
from ansptr.store.folders import open_folder
from ansptr.store.manifests import ModelManifest
from ansptr.text.tokens import tokenize
from ansptr.vocabulary.stored import load_vocabulary, of_words
from ansptr.vocabulary.words import NO_VOCABULARY, WordVocabulary

ANSWERS = "answers.json"
_SCORES_PER_ROUND = 2_000_000
_QUESTIONS_PER_ROUND = 1000


@dataclass(frozen=True)
class Ranked(JsonRecord):
    """A candidate and its position among those given. Scores compare within one ranking."""

    position: int
    text: str
    score: float


@dataclass(frozen=True)
class Matched(Ranked):
    """An FAQ's answer. Its score is the probability that it is the right one."""

    stored_question: str  # the nearest of its wordings
    is_likely: bool  # otherwise there is no match


def matched(matches: Matches, entry: int, position: int, confidence: float) -> Matched:
    answer, question = matches.entries.answers[entry], matches.stored_question(entry)
    return Matched(position, answer, confidence, question, confidence >= MATCH)


class Ranking(NamedTuple):
    positions: Array  # the best first
    scores: Array  # in the same order
    problem: str | None = None


@dataclass(frozen=True)
class Ranker:
    scorers: list[Scorer]
    answers: tuple[str, ...] = ()  # seen in training: the candidates of a question that lists none
    minds_order: bool = False

    @classmethod
    def load(cls, model: str | Path = "compact", *others: str | Path) -> Self:
        """A choice model's folder, `bm25`, `sliding-window`, or any reader. Several make an ensemble."""
        members = [cls._load_one(name) for name in (model, *others)]
        return cls(
            [scorer for member in members for scorer in member.scorers],
            tuple(dict.fromkeys(answer for member in members for answer in member.answers)),
            any(member.minds_order for member in members),
        )

    @classmethod
    def _load_one(cls, model: str | Path) -> Self:
        if isinstance(model, str) and model in BASELINES:
            return cls([BASELINES[model]])
        folder = model_folder(model)
        manifest = open_folder(folder, ModelManifest)
        if manifest.task == "span" and not ranks(manifest):
            return cls([ReaderScorer(Reader.load(folder))])
        faq = read_json(folder / ANSWERS) if ANSWERS in manifest.files else {}
        if manifest.name == FAQ:
            return cls([FaqModel.load(folder, faq)], tuple(faq))
        scorer, vocabulary = _stored_scorer(folder, manifest)
        if any(faq.values()):
            scorer = FaqScorer(scorer, vocabulary, faq, manifest.faq_weight)
        return cls([scorer], tuple(faq), manifest.view == ONE_ROW)

    def for_questions(self, examples: Sequence[Example]) -> Self:
        """Where some questions list candidates, an empty list is just empty."""
        if any(example.candidates for example in examples):
            return replace(self, answers=())
        if not self.answers:
            raise InputError(
                "these questions have no context and no candidates; name a model trained on answers"
            )
        return self

    def rank(
        self, question: str, candidates: Iterable[str] | None = None, context: str | None = None
    ) -> list[Ranked]:
        """The candidates, best first. Without any, the answers seen in training are ranked."""
        if isinstance(candidates, str):
            raise TypeError("candidates must be a list of str, not one str")
        offered = self.answers if candidates is None else tuple(map(as_text, candidates))
        if not offered:
            raise InputError("there are no candidates to rank")
        [ranking] = self.stream([Example("", as_text(question), as_text(context), candidates=offered)])
        if ranking.problem:
            raise InputError(ranking.problem)
        found = zip(ranking.positions.tolist(), ranking.scores.tolist(), strict=True)
        ranked = [Ranked(position, offered[position], score) for position, score in found]
        if not (faq := self._faq):
            return ranked
        matches = faq.matcher.match(as_text(question))
        return [
            matched(matches, faq.numbers[each.text], each.position, each.score)
            if each.text in faq.numbers
            else Matched(**each, stored_question="", is_likely=each.score >= MATCH)
            for each in ranked
        ]

    @property
    def _faq(self) -> FaqModel | None:
        """Outside an ensemble, its scores are given as probabilities."""
        first, *others = self.scorers
        return first if isinstance(first, FaqModel) and not others else None

    def stream(self, examples: Iterable[Example]) -> Iterator[Ranking]:
        """A ranking for each example. One that cannot be ranked has a `problem`, and is empty."""
        waiting: list[Example] = []
        size = 0
        for example in examples:
            waiting.append(replace(example.among(self.answers), answers=()))
            size += len(waiting[-1].candidates)
            if size > _SCORES_PER_ROUND or len(waiting) == _QUESTIONS_PER_ROUND:
                yield from self._rank_round(waiting)
                waiting, size = [], 0
        if waiting:
            yield from self._rank_round(waiting)

    def _rank_round(self, examples: Sequence[Example]) -> Iterator[Ranking]:
        lengths = np.diff(tokenize(example.question for example in examples).bounds)
        problems = [
            unrankable(example, length) if example.candidates else "there are no candidates"
            for example, length in zip(examples, lengths, strict=True)
        ]
        usable = [example for example, problem in zip(examples, problems, strict=True) if not problem]
        orders = [_neutral_order(example.candidates, self.minds_order) for example in usable]
        shown = [replace(e, candidates=order.candidates) for e, order in zip(usable, orders, strict=True)]
        found = zip(orders, *(scorer(shown) if shown else [] for scorer in self.scorers), strict=True)
        for problem in problems:
            if problem:
                yield Ranking(np.empty(0, int), np.empty(0), problem)
                continue
            order, *each = next(found)
            scores = np.where(order.blank, -np.inf, np.sum(each, axis=0))
            best = np.lexsort((order.tie_breaks, -scores))
            yield Ranking(order.positions[best], np.exp(scores[best]) if self._faq else scores[best])


def _stored_scorer(folder: Path, manifest: ModelManifest) -> tuple[Scorer, WordVocabulary]:
    """With the words by which it matches an FAQ's questions."""
    scorer: Scorer
    if manifest.name in BASELINES:
        return BASELINES[manifest.name], NO_VOCABULARY
    if ranks(manifest):
        reader = folder if manifest.cascade else manifest.story_weights and folder / STORY_READER
        signs = StorySigns(reader) if reader else None
        scorer = CrossEncoderScorer(CrossEncoder.load(folder), signs, manifest.story_weights or WEIGHTS)
        if manifest.agreement_weight:
            scorer = AgreementScorer(scorer, Reader.load(folder / FIRST_STAGE), manifest.agreement_weight)
        return scorer, NO_VOCABULARY
    vocabulary = of_words(load_vocabulary(folder))
    scorer = NetworkScorer(load_network(folder), vocabulary, manifest.view)
    if TREES in manifest.files:
        return TreeScorer(scorer, read_json(folder / TREES)), vocabulary
    return TowerScorer(scorer) if manifest.two_towers else scorer, vocabulary


class _Order(NamedTuple):
    candidates: tuple[str, ...]
    positions: Array  # of those, in the list as it was given
    tie_breaks: Array
    blank: Array


@lru_cache(maxsize=4)
def _neutral_order(candidates: tuple[str, ...], keep: bool) -> _Order:
    """By a hash of their text, so that neither rounding nor a tie depends on how they were listed."""
    digests = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in candidates)
    hashes = np.frombuffer(b"".join(digests), "<u8")
    positions = np.arange(len(candidates)) if keep else np.argsort(hashes, kind="stable")
    ordered = tuple(candidates[i] for i in positions)
    return _Order(ordered, positions, hashes[positions], np.array([not text.strip() for text in ordered]))
