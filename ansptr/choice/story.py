"""How well a story supports each candidate: by where a reader points, and by shared words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np

from ansptr.choice.evidence import story_evidence
from ansptr.choice.pairs import best_sentences
from ansptr.formats.example import Example
from ansptr.span.cascade import first_stage
from ansptr.span.decode import log_probabilities
from ansptr.span.logits import LogitSource, Pairs
from ansptr.span.reader import load_stage
from ansptr.store.files import Array
from ansptr.text.tokens import PADDING, tokenize
from ansptr.vocabulary.features import pad
from ansptr.vocabulary.stored import load_vocabulary, of_words
from ansptr.vocabulary.word_facts import WordFacts
from ansptr.vocabulary.words import WordVocabulary

STORY_READER = "reader"  # its folder's name inside a model's
# Of each column of `signs`, then of a cross-encoder's logit. From MCTest, by `benchmarks/story_weights.py`.
WEIGHTS = (
    -0.8, -0.51, 0.15, 1.11, 2.51, -0.74, -0.56, 1.32, -0.09, 0.86, -0.57, 0.1, 3.42, 1.0, 1.07, -0.17,
    -1.13, -1.9, -2.14, 0.78, -0.53, -1.0, -1.27, -0.67, -0.13, 1.06, -0.11, 1.35, -0.38, -0.03, 0.29,
    2.34, 0.21, 0.22, -0.54, -0.65, -0.78, 6.18, 0.19,
)  # fmt: skip

_STORY_CHARACTERS = 4000
_CANDIDATE_TOKENS = 200
_TEMPERATURES = (1, 2, 4)
_SPAN_TOKENS, _SPAN_TEMPERATURE = 12, 4


@dataclass(frozen=True)
class StorySigns:
    """A cascade's transformer reads the story, and its starter says which words are alike or rare."""

    cascade: Path  # it is loaded when the first story comes

    @cached_property
    def reader(self) -> LogitSource:
        return load_stage(self.cascade)

    @cached_property
    def words(self) -> WordVocabulary:
        return of_words(load_vocabulary(first_stage(self.cascade)))

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        """(candidate, sign) for each question. All have a story."""
        stories = [best_sentences(e.context, {e.question: 1}, _STORY_CHARACTERS) for e in examples]
        own = [
            (e.question, " ".join(story), *e.candidates) for e, story in zip(examples, stories, strict=True)
        ]
        numbers = {text: i for i, text in enumerate(dict.fromkeys(text for each in own for text in each))}
        tokens = tokenize(numbers)
        table = self.words.describe(tokens.words)
        pairs = [(numbers[question], numbers[story]) for question, story, *_ in own]
        readable = [pair for pair in dict.fromkeys(pairs) if len(tokens.ids_of(pair[1]))]
        read = dict(
            zip(readable, self.reader.logits(Pairs(list(numbers), tokens, readable), True), strict=True)
        )
        signs = []
        for example, sentences, (question, story) in zip(examples, stories, pairs, strict=True):
            if (question, story) not in read:
                signs.append(np.zeros((len(example.candidates), len(WEIGHTS) - 1)))
                continue
            cuts = tokens.spans_of(story)[:, 0].searchsorted([*accumulate(len(s) + 1 for s in sentences)])
            parts = [part for part in np.split(tokens.ids_of(story), cuts) if len(part)]
            candidates = pad(
                [tokens.ids_of(numbers[text])[:_CANDIDATE_TOKENS] for text in example.candidates]
            )
            features, places = story_evidence(table, parts, tokens.ids_of(question), candidates)
            focus = (
                np.exp(log_probabilities(read[question, story] / t, False)).sum(0) for t in _TEMPERATURES
            )
            overlap = expected_overlap(
                table, tokens.ids_of(story), tokens.ids_of(question), candidates, read[question, story]
            )
            pointed = np.column_stack([*(places @ each for each in focus), overlap])
            signs.append(np.hstack([features, np.sqrt(pointed + 1e-4)]))
        return signs


def expected_overlap(
    table: WordFacts, story: Array, question: Array, candidates: Array, logits: Array
) -> Array:
    """Each candidate's F1 with the reader's answer, averaged over all the spans that it might point at.

    Only the words that set a candidate apart count: not the question's, nor those that all candidates have.
    """
    is_telling = ~(table.is_stop_word | table.is_punctuation)
    offered = [set(table.stem_ids[ids[is_telling[ids] & (ids != PADDING)]]) for ids in candidates]
    unhelpful = set.intersection(*offered) | set(table.stem_ids[question])
    first, extent = np.nonzero(np.add.outer(np.arange(len(story)), np.arange(_SPAN_TOKENS)) < len(story))
    last = first + extent
    [chances] = np.exp(log_probabilities((logits[:1, first] + logits[1:, last]) / _SPAN_TEMPERATURE, False))

    def in_spans(marked: Array) -> Array:
        counts = np.append(0, marked.cumsum())
        return np.asarray(counts[last + 1] - counts[first])

    lengths, overlaps = in_spans(is_telling[story]), []
    for words in offered:
        words = words - unhelpful or words
        shared = in_spans(np.isin(table.stem_ids[story], [*words]) & is_telling[story]).clip(max=len(words))
        overlaps.append(chances @ (2 * shared / np.maximum(lengths + len(words), 1)))
    return np.array(overlaps)


def fit_weights(signs: Sequence[Array], examples: Sequence[Example], prior: Array, strength: float) -> Array:
    """A softmax regression over each question's candidates, which is held near `prior`.

    Every question has a right answer among them.
    """
    from scipy.optimize import minimize

    rows, counts = np.concatenate(signs), np.array([len(each) for each in signs])
    is_right = np.concatenate([example.are_right() for example in examples])
    starts = counts.cumsum() - counts
    targets = is_right / np.repeat(np.add.reduceat(is_right, starts, dtype=int), counts)

    def loss(weights: Array) -> tuple[float, Array]:
        scores, away = rows @ weights, weights - prior
        logs = scores - np.repeat(np.logaddexp.reduceat(scores, starts), counts)
        return strength / 2 * away @ away - targets @ logs, strength * away + (np.exp(logs) - targets) @ rows

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B").x)
