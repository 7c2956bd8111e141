"""A baseline's "training", which keeps the answers that were seen and scores the validation questions."""

from pathlib import Path

from ansptr.choice.baselines import BASELINES
from ansptr.choice.ranker import Ranker
from ansptr.choice.tensors import ChoiceTensors
from ansptr.errors import InputError
from ansptr.store.files import Json
from ansptr.store.folders import new_folder
from ansptr.training.tasks import save_answers, validate_ranker
from ansptr.vocabulary.words import NO_VOCABULARY


def save_baseline(tensors: object, output: Path, name: str, request: Json) -> Json:
    if not isinstance(tensors, ChoiceTensors):
        raise InputError(f"{name} is for choice questions, and these are span questions")
    ranker = Ranker([BASELINES[name]], tuple(tensors.faq))
    scores = validate_ranker(ranker, tensors)
    manifest = {key: tensors.manifest[key] for key in ("task", "input_hash", "counts")}
    manifest |= {"architecture": {"name": name}, "request": request, "validation": scores}
    with new_folder(output, "model", manifest) as folder:
        manifest |= save_answers(ranker, NO_VOCABULARY, tensors, folder)
    return scores
