"""Fine-tune a cross-encoder to rank. It also weighs what a story says, or how far the candidates agree."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ansptr.choice.agreement import AgreementScorer
from ansptr.choice.cross_batches import CrossBatches
from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.choice.pairs import IN_RANKING, text_pair
from ansptr.choice.ranker import Ranker
from ansptr.choice.scorers import CROSS_SHORTLIST, CrossEncoderScorer, Scorer
from ansptr.choice.story import STORY_READER, WEIGHTS, StorySigns, fit_weights
from ansptr.choice.tensors import ChoiceTensors
from ansptr.choice.validation import Remembered, fit_agreement, save_answers, validate
from ansptr.formats.example import Example
from ansptr.progress import log
from ansptr.runtimes.network import Network
from ansptr.span.cascade import FIRST_STAGE
from ansptr.span.reader import Reader
from ansptr.store.builtin import COMPACT, STARTER
from ansptr.store.files import Json
from ansptr.store.folders import copy_folder
from ansptr.store.manifests import ModelManifest
from ansptr.training.plan import Plan
from ansptr.vocabulary.stored import VOCABULARY_FOLDER, load_vocabulary, of_pieces
from ansptr.vocabulary.words import NO_VOCABULARY

_VALIDATED_CHARACTERS = 400_000  # read in each validation, which keeps them all to a fifth of a long run
_FEWEST_VALIDATED = 20
_ROW_CHARACTERS = 2400  # about what fits in a row
_MOST_WEIGHED = 500  # questions with stories; more hardly move so few weights
_PRIOR_STRENGTH = 10.0
# Of the signs' score and of the logit, which say much the same. Chosen on MCTest's validation files.
_SIGNS_SHARE, _LOGIT_SHARE = 0.75, 0.45


class CrossTrainer:
    validations = (0.6,)

    def __init__(self, tensors: ChoiceTensors, plan: Plan[ChoiceModel, ChoiceRecipe]) -> None:
        assert plan.init, "a pretrained model starts from its checkpoint"
        self.tensors, self.vocabulary = tensors, of_pieces(load_vocabulary(plan.init))
        self.examples = tensors.with_candidates(tensors.train.examples)
        self.batches = CrossBatches(self.examples, self.vocabulary, plan.recipe)
        self.valid = _within_budget(tensors.valid, tuple(tensors.faq))
        has_stories = any(example.context.strip() for example in self.examples)
        self.signs = Remembered(StorySigns(COMPACT)) if has_stories else None
        self.reader = Reader.load(STARTER)

    def validate(self, network: Network) -> Json:
        scorer: Scorer = Remembered(self._scorer(network))
        if weight := fit_agreement(scorer, self.reader, self.valid):
            scorer = AgreementScorer(scorer, self.reader, weight)
        return validate(Ranker([scorer], tuple(self.tensors.faq)), self.valid) | {"agreement_weight": weight}

    def save(self, folder: Path, manifest: ModelManifest, best: Json, network: Network) -> None:
        copy_folder(self.vocabulary.folder, folder / VOCABULARY_FOLDER)
        save_answers(
            self._scorer(network), NO_VOCABULARY, replace(self.tensors, valid=self.valid), folder, manifest
        )
        manifest.counts = manifest.counts | {"valid": len(self.valid)}
        if self.signs:
            copy_folder(COMPACT, folder / STORY_READER)
            copy_folder(STARTER, folder / STORY_READER / FIRST_STAGE)
            manifest.story_weights = list(self._story_weights)
        if weight := best.get("agreement_weight"):
            log.info("Candidates that agree on an answer support each other, as that helped on validation")
            copy_folder(STARTER, folder / FIRST_STAGE)
            manifest.agreement_weight = weight

    def _scorer(self, network: Network) -> Scorer:
        return CrossEncoderScorer(CrossEncoder(network, self.vocabulary), self.signs, self._story_weights)

    @cached_property
    def _story_weights(self) -> tuple[float, ...]:
        """The cross-encoder's weight is not fitted, as it knows these questions too well."""
        told = [e for e in self.examples if e.context.strip() and len(e.candidates) <= CROSS_SHORTLIST]
        told = [e for e in told if any(e.are_right())]
        if not (self.signs and told):
            return WEIGHTS
        told = random.Random(0).sample(told, min(len(told), _MOST_WEIGHED))
        log.info("Reading the stories of %d questions", len(told))
        fitted = fit_weights(self.signs(told), told, np.array(WEIGHTS[:-1]), _PRIOR_STRENGTH)
        return *(_SIGNS_SHARE * fitted).tolist(), _LOGIT_SHARE


def characters_read(example: Example, candidates: int, of_story: int) -> int:
    """About how many a cross-encoder reads of so many of a question's candidates."""
    some = example.candidates[:: len(example.candidates) // 8 + 1]
    pairs = (text_pair(example, text, of_story) for text in some)
    mean = np.mean([min(sum(map(len, pair)), _ROW_CHARACTERS) for pair in pairs] or [0])
    return int(mean * min(candidates, len(example.candidates)))


def _within_budget(examples: Sequence[Example], answers: tuple[str, ...]) -> list[Example]:
    """They are in random order already."""
    read = 0
    for count, example in enumerate(examples):
        read += characters_read(example.among(answers), CROSS_SHORTLIST, IN_RANKING)
        if read > _VALIDATED_CHARACTERS and count >= _FEWEST_VALIDATED:
            return list(examples[:count])
    return list(examples)
