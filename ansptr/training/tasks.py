"""What differs between training to point and training to choose."""

from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from ansptr.choice.batches import ChoiceBatches
from ansptr.choice.faq import fit_weight
from ansptr.choice.ranker import ANSWERS, Ranker
from ansptr.choice.scores import score_rankings
from ansptr.choice.tensors import ChoiceTensors
from ansptr.progress import log
from ansptr.runtimes.network import Network
from ansptr.span.batches import SpanBatches
from ansptr.span.calibration import Calibration
from ansptr.span.logits import Decoding, NetworkLogits
from ansptr.span.reader import Reader
from ansptr.span.scores import score_answer
from ansptr.span.tensors import Tensors
from ansptr.stages.predict import predict_rankings
from ansptr.store.files import Json, write_json
from ansptr.store.folders import copy_folder
from ansptr.training.batches import Batches
from ansptr.training.plan import Plan
from ansptr.vocabulary.words import VOCABULARY_FOLDER, WordVocabulary

METRICS = {"span": "f1", "choice": "map"}


class Task(Protocol):
    @property
    def batches(self) -> Batches: ...

    def validate(self, network: Network) -> Json:
        """Scores on the validation questions, through the same code as `predict`."""

    def save(self, folder: Path, best: Json, network: Network) -> Json:
        """Write what a model needs beside its network, and return what its manifest does."""


class SpanTask:
    def __init__(self, plan: Plan, tensors: Tensors) -> None:
        self.tensors = tensors
        self.traits = Decoding(plan.max_answer_tokens, plan.architecture.has_null)
        self.batches = SpanBatches(tensors, plan.recipe, plan.architecture.has_null)

    def validate(self, network: Network) -> Json:
        examples = self.tensors.valid
        reader = Reader(NetworkLogits(network, self.tensors.lexicon, self.traits))
        abstains = any(example.impossible for example in examples)
        results = reader.answer_batch([(e.question, e.context) for e in examples], abstain=abstains)
        texts = [answers[0].text if answers else "" for answers in results]
        pairs = zip(texts, examples, strict=True)
        exact, f1 = np.array([score_answer(text, example, abstains) for text, example in pairs]).T
        # One reference undercounts the acceptable spans, so an overlap with it earns part credit.
        credit = f1[[bool(answers) for answers in results]]
        calibration = Calibration.fit(np.array([answers[0].score for answers in results if answers]), credit)
        return {"exact_match": 100 * exact.mean(), "f1": 100 * f1.mean(), "calibration": calibration}

    def save(self, folder: Path, best: Json, network: Network) -> Json:
        lexicon = self.tensors.lexicon
        copy_folder(
            lexicon.vectors.folder if isinstance(lexicon, WordVocabulary) else lexicon.folder,
            folder / VOCABULARY_FOLDER,
        )
        traits = {"max_answer_tokens": self.traits.max_answer_tokens, "has_null": self.traits.has_null}
        return traits | {"calibration": best["calibration"]}


class ChoiceTask:
    def __init__(self, plan: Plan, tensors: ChoiceTensors) -> None:
        self.tensors = tensors
        # Learned vectors are by rank, so only a model that is continued needs another set's ranks.
        self.lexicon = (
            tensors.lexicon if plan.init else replace(tensors.lexicon, vocabulary=tensors.vocabulary)
        )
        self.traits = {"view": plan.architecture.view, "two_towers": plan.architecture.two_towers}
        self.batches = ChoiceBatches(tensors, self.lexicon, plan.recipe, plan.architecture.view)

    def validate(self, network: Network) -> Json:
        return validate_ranker(self._ranker(network), self.tensors)

    def save(self, folder: Path, best: Json, network: Network) -> Json:
        copy_folder(self.lexicon.vectors.folder, folder / VOCABULARY_FOLDER)
        self.lexicon.save_description(folder)
        return self.traits | save_answers(self._ranker(network), self.lexicon, self.tensors, folder)

    def _ranker(self, network: Network) -> Ranker:
        return Ranker.of_network(network, self.lexicon, self.traits, tuple(self.tensors.faq))


def validate_ranker(ranker: Ranker, tensors: ChoiceTensors) -> Json:
    return score_rankings(tensors.valid, predict_rankings(ranker, tensors.valid), ranker.answers)


def save_answers(ranker: Ranker, lexicon: WordVocabulary, tensors: ChoiceTensors, folder: Path) -> Json:
    """Returns what the manifest needs."""
    write_json(folder / ANSWERS, tensors.faq)
    if not any(tensors.faq.values()):
        return {}
    log.info("The model also matches its FAQ's questions, which its validation scores leave out")
    return {"faq_weight": fit_weight(ranker.scorers[0], lexicon, tensors.train.faq(), tensors.valid)}


def task_for(plan: Plan) -> Task:
    return (
        SpanTask(plan, plan.tensors) if isinstance(plan.tensors, Tensors) else ChoiceTask(plan, plan.tensors)
    )
