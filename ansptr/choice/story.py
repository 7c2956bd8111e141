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
from ansptr.text.tokens import tokenize
from ansptr.vocabulary.features import pad
from ansptr.vocabulary.stored import load_vocabulary, of_words
from ansptr.vocabulary.words import WordVocabulary

STORY_READER = "reader"  # its folder's name inside a model's
# Of each column of `signs`, then of a cross-encoder's logit. From MCTest, by `benchmarks/story_weights.py`.
WEIGHTS = (
    -1.52, -0.69, 0.41, 1.74, 2.7, -1.53, -0.54, 1.35, -0.81, 1.2, -0.2, 0.04, 4.34, -0.38, 1.25, -0.09,
    -1.0, -1.87, -2.22, 0.77, -0.53, -1.07, -1.67, -0.57, -0.24, 0.72, -0.2, 1.69, 0.47, -0.63, 0.1,
    4.64, 0.5, 1.26, -2.36, -1.53, -0.45, 0.27,
)  # fmt: skip

_STORY_CHARACTERS = 4000
_CANDIDATE_TOKENS = 200
_TEMPERATURES = (1, 2, 4)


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
            signs.append(np.hstack([features, *(np.sqrt(places @ each + 1e-4) for each in focus)]))
        return signs


def fit_weights(signs: Sequence[Array], examples: Sequence[Example], prior: Array, strength: float) -> Array:
    """A softmax regression over each question's candidates, which is held near `prior`.

    Every question has a right answer among them.
    """
    from scipy.optimize import minimize

    rows, counts = np.concatenate(signs), np.array([len(each) for each in signs])
    is_right = np.array(
        [any(text == gold.text for gold in e.answers) for e in examples for text in e.candidates]
    )
    starts = counts.cumsum() - counts
    targets = is_right / np.repeat(np.add.reduceat(is_right, starts, dtype=int), counts)

    def loss(weights: Array) -> tuple[float, Array]:
        scores, away = rows @ weights, weights - prior
        logs = scores - np.repeat(np.logaddexp.reduceat(scores, starts), counts)
        return strength / 2 * away @ away - targets @ logs, strength * away + (np.exp(logs) - targets) @ rows

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B").x)
