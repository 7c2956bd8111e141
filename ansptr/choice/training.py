"""What the training stages do with choice questions."""

import math
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from ansptr.choice.baselines import BASELINES
from ansptr.choice.batches import ChoiceBatches
from ansptr.choice.corpus import Choices, unrankable
from ansptr.choice.cross_encoder import CROSS_ENCODER
from ansptr.choice.cross_training import CrossTrainer, characters_read
from ansptr.choice.models import MODELS
from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.choice.pairs import IN_TRAINING
from ansptr.choice.ranker import Ranker
from ansptr.choice.scorers import NetworkScorer, Scorer, TowerScorer
from ansptr.choice.tensors import ChoiceTensors, save_tensors
from ansptr.choice.trees import FEWEST_QUESTIONS, TREES, TreeScorer
from ansptr.choice.validation import save_answers, validate
from ansptr.choice.views import ONE_ROW
from ansptr.formats.example import Example
from ansptr.progress import log
from ansptr.runtimes.network import Network
from ansptr.store.builtin import COMPACT, STARTER
from ansptr.store.files import Json, write_json
from ansptr.store.folders import copy_folder
from ansptr.store.manifests import ModelManifest
from ansptr.text.token_files import tokenize_in_parallel
from ansptr.text.tokens import tokenize
from ansptr.training.plan import Plan
from ansptr.training.task import VALIDATIONS, Tally, Trainer, Training
from ansptr.vocabulary.stored import VOCABULARY_FOLDER, save_description
from ansptr.vocabulary.words import NO_VOCABULARY, WordVocabulary

_QUESTIONS_PER_CLASS = 3  # from here up, answers are classes to learn, not texts to match
_ENOUGH_FROM_SCRATCH = 500  # questions; with fewer, what the starter knows is worth more
_MOST_EPOCHS = 150
# A transformer that would read more than this by default gets a time budget too.
_TOO_MANY_CHARACTERS, _MINUTES = 6_000_000, 12.0
_SAMPLED = 100  # questions, to tell that


class ChoiceTrainer:
    validations = VALIDATIONS

    def __init__(self, tensors: ChoiceTensors, plan: Plan[ChoiceModel, ChoiceRecipe]) -> None:
        self.tensors, self.model = tensors, plan.model
        # Learned vectors are by rank, so only a model that is continued needs another set's ranks.
        self.vocabulary = tensors.vocabulary if plan.init else _own_vocabulary(tensors)
        self.batches = ChoiceBatches(tensors, self.vocabulary, plan.recipe, plan.model.view)

    def validate(self, network: Network) -> Json:
        ranker = Ranker([self._scorer(network)], tuple(self.tensors.faq), self.model.view == ONE_ROW)
        return validate(ranker, self.tensors.valid)

    def save(self, folder: Path, manifest: ModelManifest, best: Json, network: Network) -> None:
        copy_folder(self.vocabulary.folder, folder / VOCABULARY_FOLDER)
        save_description(self.vocabulary, folder)
        manifest.view, manifest.two_towers = self.model.view, self.model.two_towers
        scorer, valid = self._scorer(network), self.tensors.valid
        if self.model.is_boosted and isinstance(scorer, NetworkScorer) and len(valid) >= FEWEST_QUESTIONS:
            answers = tuple(self.tensors.faq)
            scorer = TreeScorer.fit(scorer, [example.among(answers) for example in valid])
            log.info("Fitted boosted trees on the validation questions, whose scores leave them out")
            write_json(folder / TREES, scorer.trees)
        save_answers(scorer, self.vocabulary, self.tensors, folder, manifest)

    def _scorer(self, network: Network) -> Scorer:
        scorer = NetworkScorer(network, self.vocabulary, self.model.view)
        return TowerScorer(scorer) if self.model.two_towers else scorer


class ChoiceTraining(Training[ChoiceTensors, ChoiceModel, ChoiceRecipe]):
    metric = "map"
    models = MODELS
    baselines = tuple(BASELINES)
    words_from = STARTER
    earlier_default_models = ("fast-choice",)
    reads_other_files = True

    load_corpus = Choices.load
    save_tensors = staticmethod(save_tensors)
    load_tensors = ChoiceTensors.load

    @staticmethod
    def trainer(tensors: ChoiceTensors, plan: Plan[ChoiceModel, ChoiceRecipe]) -> Trainer:
        return (CrossTrainer if plan.model.is_pretrained else ChoiceTrainer)(tensors, plan)

    def tokenize(self, examples: list[Example], tally: Tally) -> Choices:
        lengths = np.diff(tokenize(example.question for example in examples).bounds)
        kept = []
        for example, length in zip(examples, lengths, strict=True):
            if problem := unrankable(example, length) or (not example.answers and "no right answer given"):
                tally.dropped[problem].append(example.where)
            else:
                kept.append(example)
        return Choices.of(kept, tokenize_in_parallel)

    def default_model(self, tensors: ChoiceTensors, settings: Json) -> str:
        examples = tensors.train.examples
        is_pooled = len({row.options for row in examples}) == 1
        are_classes = len(examples) >= max(_ENOUGH_FROM_SCRATCH, _QUESTIONS_PER_CLASS * len(tensors.answers))
        if is_pooled and are_classes:
            return "story-hops"
        # A transformer has its own vectors and size, so whoever names those wants a smaller network.
        takes_all = settings.keys() <= MODELS[CROSS_ENCODER].options().keys() - {"hidden"}
        needs_words = tensors.manifest.settings["vectors"] or any(
            tensors.faq.values()
        )  # to match an FAQ's questions
        return CROSS_ENCODER if takes_all and not needs_words else "fast-choice"

    def start_of(self, model: str) -> Path:
        return COMPACT if model == CROSS_ENCODER else STARTER

    def fit(self, model: ChoiceModel, tensors: ChoiceTensors) -> ChoiceModel:
        if not any(row.story for row in tensors.train.examples):
            model = model.without_stories()
        learned_words = min(max(1, len(tensors.ranked_words)), model.learned_words)
        return replace(model, learned_words=learned_words).for_vocabulary(_own_vocabulary(tensors))

    def lengthen(self, model: ChoiceModel, recipe: ChoiceRecipe, tensors: ChoiceTensors) -> ChoiceRecipe:
        rows = tensors.train.examples
        steps = math.ceil((answers := sum(len(row.right) for row in rows)) / recipe.batch_size)
        epochs = max(recipe.epochs or 0, min(_MOST_EPOCHS, round(recipe.least_steps / steps)))
        some = tensors.with_candidates(rows[:: len(rows) // _SAMPLED + 1]) if model.is_pretrained else []
        each = fmean([characters_read(example, recipe.candidates, IN_TRAINING) for example in some] or [0])
        return replace(
            recipe,
            epochs=epochs,
            minutes=_MINUTES if each * answers * epochs > _TOO_MANY_CHARACTERS else None,
        )

    def save_baseline(self, tensors: ChoiceTensors, folder: Path, manifest: ModelManifest) -> None:
        ranker = Ranker([BASELINES[manifest.name]], tuple(tensors.faq))
        manifest.validation = validate(ranker, tensors.valid)
        save_answers(BASELINES[manifest.name], NO_VOCABULARY, tensors, folder, manifest)


def _own_vocabulary(tensors: ChoiceTensors) -> WordVocabulary:
    return replace(tensors.vocabulary, ranked_words=tensors.ranked_words)
