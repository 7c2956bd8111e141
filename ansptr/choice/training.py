"""What the training stages do with choice questions."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ansptr.choice.baselines import BASELINES
from ansptr.choice.batches import ChoiceBatches
from ansptr.choice.corpus import Choices, unrankable
from ansptr.choice.faq import fit_weight
from ansptr.choice.models import MODELS
from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.choice.ranker import ANSWERS, Ranker
from ansptr.choice.scores import score_rankings
from ansptr.choice.tensors import ChoiceTensors, save_tensors
from ansptr.formats.example import Example
from ansptr.progress import log
from ansptr.runtimes.network import Network
from ansptr.store.builtin import STARTER
from ansptr.store.files import Json, write_json
from ansptr.store.folders import copy_folder
from ansptr.store.manifests import ModelManifest, Scores
from ansptr.text.token_files import tokenize_in_parallel
from ansptr.text.tokens import tokenize
from ansptr.training.plan import Plan
from ansptr.training.task import Tally, Training
from ansptr.vocabulary.stored import VOCABULARY_FOLDER, save_description
from ansptr.vocabulary.words import NO_VOCABULARY, WordVocabulary

_QUESTIONS_PER_CLASS = 3  # from here up, answers are classes to learn, not texts to match
_ENOUGH_FROM_SCRATCH = 500  # questions; with fewer, what the starter knows is worth more
_MOST_EPOCHS = 150


class ChoiceTrainer:
    def __init__(self, tensors: ChoiceTensors, plan: Plan[ChoiceModel, ChoiceRecipe]) -> None:
        self.tensors, self.model = tensors, plan.model
        # Learned vectors are by rank, so only a model that is continued needs another set's ranks.
        self.vocabulary = tensors.vocabulary if plan.init else _own_vocabulary(tensors)
        self.batches = ChoiceBatches(tensors, self.vocabulary, plan.recipe, plan.model.view)

    def validate(self, network: Network) -> Json:
        return _validate(self._ranker(network), self.tensors)

    def save(self, folder: Path, manifest: ModelManifest, best: Json, network: Network) -> None:
        copy_folder(self.vocabulary.folder, folder / VOCABULARY_FOLDER)
        save_description(self.vocabulary, folder)
        manifest.view, manifest.two_towers = self.model.view, self.model.two_towers
        _save_answers(self._ranker(network), self.vocabulary, self.tensors, folder, manifest)

    def _ranker(self, network: Network) -> Ranker:
        model = self.model
        return Ranker.of_network(
            network, self.vocabulary, model.view, model.two_towers, tuple(self.tensors.faq)
        )


class ChoiceTraining(Training[ChoiceTensors, ChoiceModel, ChoiceRecipe]):
    metric = "map"
    models = MODELS
    baselines = tuple(BASELINES)
    starts_from = STARTER
    reads_other_files = True

    load_corpus = Choices.load
    save_tensors = staticmethod(save_tensors)
    load_tensors = ChoiceTensors.load
    trainer = ChoiceTrainer

    def tokenize(self, examples: list[Example], tally: Tally) -> Choices:
        lengths = np.diff(tokenize(example.question for example in examples).bounds)
        kept = []
        for example, length in zip(examples, lengths, strict=True):
            if problem := unrankable(example, length) or (not example.answers and "no right answer given"):
                tally.dropped[problem].append(example.where)
            else:
                kept.append(example)
        return Choices.of(kept, tokenize_in_parallel)

    def default_model(self, tensors: ChoiceTensors) -> str:
        examples = tensors.train.examples
        is_pooled = len({row.options for row in examples}) == 1
        are_classes = len(examples) >= max(_ENOUGH_FROM_SCRATCH, _QUESTIONS_PER_CLASS * len(tensors.answers))
        return "story-hops" if is_pooled and are_classes else "fast-choice"

    def fit(self, model: ChoiceModel, tensors: ChoiceTensors) -> ChoiceModel:
        if not any(row.story for row in tensors.train.examples):
            model = model.without_stories()
        learned_words = min(max(1, len(tensors.ranked_words)), model.learned_words)
        return replace(model, learned_words=learned_words).for_vocabulary(_own_vocabulary(tensors))

    def lengthen(self, recipe: ChoiceRecipe, tensors: ChoiceTensors) -> ChoiceRecipe:
        steps = math.ceil(sum(len(row.right) for row in tensors.train.examples) / recipe.batch_size)
        return replace(
            recipe, epochs=max(recipe.epochs or 0, min(_MOST_EPOCHS, round(recipe.least_steps / steps)))
        )

    def save_baseline(self, tensors: ChoiceTensors, folder: Path, manifest: ModelManifest) -> None:
        ranker = Ranker([BASELINES[manifest.name]], tuple(tensors.faq))
        manifest.validation = _validate(ranker, tensors)
        _save_answers(ranker, NO_VOCABULARY, tensors, folder, manifest)


def _own_vocabulary(tensors: ChoiceTensors) -> WordVocabulary:
    return replace(tensors.vocabulary, ranked_words=tensors.ranked_words)


def _validate(ranker: Ranker, tensors: ChoiceTensors) -> Scores:
    ranker = ranker.for_questions(tensors.valid)
    return score_rankings(
        tensors.valid, (each.positions for each in ranker.stream(tensors.valid)), ranker.answers
    )


def _save_answers(
    ranker: Ranker, vocabulary: WordVocabulary, tensors: ChoiceTensors, folder: Path, manifest: ModelManifest
) -> None:
    write_json(folder / ANSWERS, tensors.faq)
    if any(tensors.faq.values()):
        log.info("The model also matches its FAQ's questions, which its validation scores leave out")
        manifest.faq_weight = fit_weight(ranker.scorers[0], vocabulary, tensors.train.faq(), tensors.valid)
