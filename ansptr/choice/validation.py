"""Score a ranker on validation questions, and let them choose what is not trained."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path

import numpy as np

from ansptr.choice.agreement import vote_shares
from ansptr.choice.faq import fit_weight
from ansptr.choice.ranker import ANSWERS, Ranker
from ansptr.choice.scorers import Scorer
from ansptr.choice.scores import score_each, score_rankings
from ansptr.choice.tensors import ChoiceTensors
from ansptr.formats.example import Example
from ansptr.progress import log, progress_bar
from ansptr.span.reader import Reader
from ansptr.store.files import Array, write_json
from ansptr.store.manifests import ModelManifest, Scores
from ansptr.vocabulary.words import WordVocabulary

_AT_ONCE = 250  # questions; fewer than twice this get no bar
_AGREEMENT_WEIGHTS = (6.0, 12.0)
_ENOUGH_TO_TELL = 20  # questions
_STANDARD_ERRORS = 1.5  # by which agreement must help, as it costs time and a copy of the reader


@dataclass(frozen=True)
class Remembered:
    """A scorer that works on each question once."""

    scorer: Scorer
    found: dict[tuple[str, str, tuple[str, ...]], Array] = field(default_factory=dict)

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        keys = [(example.question, example.context, example.candidates) for example in examples]
        if new := {key: e for key, e in zip(keys, examples, strict=True) if key not in self.found}:
            self.found.update(zip(new, self.scorer([*new.values()]), strict=True))
        return [self.found[key] for key in keys]


def validate(ranker: Ranker, examples: Sequence[Example]) -> Scores:
    ranker = ranker.for_questions(examples)

    def rankings() -> Iterator[Array]:
        with progress_bar("Validating", len(examples) * (len(examples) >= 2 * _AT_ONCE)) as advance:
            for some in batched(examples, _AT_ONCE, strict=False):
                yield from (each.positions for each in ranker.stream(some))
                advance(len(some))

    return score_rankings(examples, rankings(), ranker.answers)


def fit_agreement(scorer: Scorer, reader: Reader, examples: Sequence[Example]) -> float:
    """The weight that clearly raises the average precision, or 0."""
    shares = Remembered(lambda some: vote_shares(reader, some, scorer(some)))

    def precisions(weight: float) -> Array:
        ranker = Ranker([scorer, lambda some: [weight * each for each in shares(some)]])
        return score_each(examples, (each.positions for each in ranker.stream(examples)))[:, 1]

    examples = [example for example in examples if example.candidates and not example.context.strip()]
    if len({example.question for example in examples}) < _ENOUGH_TO_TELL:
        return 0.0
    before, merits = precisions(0), {0.0: 0.0}
    for weight in _AGREEMENT_WEIGHTS:
        gains = precisions(weight) - before
        merits[weight] = gains.mean() - _STANDARD_ERRORS * gains.std(ddof=1) / np.sqrt(len(gains))
    return max(merits, key=merits.__getitem__)


def save_answers(
    scorer: Scorer, vocabulary: WordVocabulary, tensors: ChoiceTensors, folder: Path, manifest: ModelManifest
) -> None:
    """With an FAQ's questions, and the weight of matching those."""
    write_json(folder / ANSWERS, tensors.faq)
    if any(tensors.faq.values()):
        log.info("The model also matches its FAQ's questions, which its validation scores leave out")
        manifest.faq_weight = fit_weight(scorer, vocabulary, tensors.train.faq(), tensors.valid)
