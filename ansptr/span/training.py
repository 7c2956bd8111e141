"""What the training stages do with span questions."""

import math
from pathlib import Path

import numpy as np

from ansptr.runtimes.network import Network
from ansptr.span.batches import SpanBatches
from ansptr.span.calibration import Calibration
from ansptr.span.corpus import Corpus, tokenize_spans
from ansptr.span.logits import Decoding, NetworkLogits
from ansptr.span.models import MODELS
from ansptr.span.models.base import SpanModel, SpanRecipe
from ansptr.span.reader import Reader
from ansptr.span.scores import score_answer
from ansptr.span.tensors import SpanTensors, save_tensors
from ansptr.store.files import Json
from ansptr.store.folders import copy_folder, read_manifest
from ansptr.store.manifests import ModelManifest
from ansptr.training.plan import Plan
from ansptr.training.task import VALIDATIONS, Training
from ansptr.vocabulary.stored import VOCABULARY_FOLDER, of_words

_LEAST_ANSWER_TOKENS = 15
_QUICKLY_VALIDATED = 200  # questions
_VALIDATED_SHARE = 0.02  # of the questions that a run trains on, over all its epochs


class SpanTrainer:
    def __init__(self, tensors: SpanTensors, plan: Plan[SpanModel, SpanRecipe]) -> None:
        self.tensors = tensors
        inherited = read_manifest(plan.init, ModelManifest).max_answer_tokens if plan.init else 0
        longest = max(_LEAST_ANSWER_TOKENS, tensors.manifest.long_answer_tokens, inherited)
        self.decoding = Decoding(
            plan.model.max_answer_tokens or longest,
            plan.model.has_null,
            splits_values=tensors.manifest.splits_values,
        )
        self.batches = SpanBatches(tensors, plan.recipe, plan.model.has_null)
        # A short run from scratch is at its best at its end, and would spend a tenth of its time validating.
        trained = tensors.manifest.counts["train"] * (plan.recipe.epochs or math.inf)
        is_short = len(tensors.valid) > max(_QUICKLY_VALIDATED, trained * _VALIDATED_SHARE)
        self.validations = (0.5,) if is_short and not plan.init else VALIDATIONS

    def validate(self, network: Network) -> Json:
        examples = self.tensors.valid
        reader = Reader(NetworkLogits(network, self.tensors.vocabulary, self.decoding))
        abstains = any(example.impossible for example in examples)
        results = reader.answer_batch([(e.question, e.context) for e in examples], abstain=abstains)
        texts = [answers[0].text if answers else "" for answers in results]
        pairs = zip(texts, examples, strict=True)
        exact, f1 = np.array([score_answer(text, example, abstains) for text, example in pairs]).T
        # One reference undercounts the acceptable spans, so an overlap with it earns part credit.
        credit = f1[[bool(answers) for answers in results]]
        calibration = Calibration.fit(np.array([answers[0].score for answers in results if answers]), credit)
        return {"exact_match": 100 * exact.mean(), "f1": 100 * f1.mean(), "calibration": calibration}

    def save(self, folder: Path, manifest: ModelManifest, best: Json, network: Network) -> None:
        copy_folder(self.tensors.vocabulary.folder, folder / VOCABULARY_FOLDER)
        manifest.max_answer_tokens, manifest.has_null = (
            self.decoding.max_answer_tokens,
            self.decoding.has_null,
        )
        manifest.splits_values = self.decoding.splits_values
        manifest.calibration = tuple(best["calibration"])


class SpanTraining(Training[SpanTensors, SpanModel, SpanRecipe]):
    metric = "f1"
    models = MODELS
    run_fine_tunes = "compact", "starter"
    distils = True

    tokenize = staticmethod(tokenize_spans)
    load_corpus = Corpus.load
    save_tensors = staticmethod(save_tensors)
    load_tensors = SpanTensors.load
    trainer = SpanTrainer

    def default_model(self, tensors: SpanTensors, settings: Json) -> str:
        return "match-lstm"

    def fit(self, model: SpanModel, tensors: SpanTensors) -> SpanModel:
        return model.for_vocabulary(of_words(tensors.vocabulary))
