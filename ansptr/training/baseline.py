"""A baseline's "training", which keeps the answers that were seen and scores the validation questions."""

from pathlib import Path

from ansptr.errors import InputError
from ansptr.inference.baselines import BASELINES
from ansptr.inference.ranker import Ranker
from ansptr.storage import Json, new_folder
from ansptr.tensors.choice_folder import ChoiceTensors
from ansptr.tensors.lexicon import NO_LEXICON
from ansptr.training.tasks import save_answers, validate_ranker


def save_baseline(tensors: object, output: Path, name: str, request: Json) -> Json:
    if not isinstance(tensors, ChoiceTensors):
        raise InputError(f"{name} is for choice questions, and these are span questions")
    ranker = Ranker([BASELINES[name]], tuple(tensors.faq))
    scores = validate_ranker(ranker, tensors)
    manifest = {key: tensors.manifest[key] for key in ("task", "input_hash", "counts")}
    manifest |= {"architecture": {"name": name}, "request": request, "validation": scores}
    with new_folder(output, "model", manifest) as folder:
        manifest |= save_answers(ranker, NO_LEXICON, tensors, folder)
    return scores
