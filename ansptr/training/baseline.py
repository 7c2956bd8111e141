"""A baseline's "training", which keeps the answers that were seen and scores the validation questions."""

from pathlib import Path

from ansptr.errors import InputError
from ansptr.inference.baselines import BASELINES
from ansptr.inference.ranker import ANSWERS, Ranker
from ansptr.storage import Json, new_folder, write_json
from ansptr.tensors.choice_folder import ChoiceTensors
from ansptr.training.tasks import validate_ranker


def save_baseline(tensors: object, output: Path, name: str, request: Json) -> Json:
    if not isinstance(tensors, ChoiceTensors):
        raise InputError(f"{name} is for choice questions, and these are span questions")
    scores = validate_ranker(Ranker([BASELINES[name]], tensors.answer_texts), tensors)
    manifest = {key: tensors.manifest[key] for key in ("task", "input_hash", "counts")}
    manifest |= {"architecture": {"name": name}, "request": request, "validation": scores}
    with new_folder(output, "model", manifest) as folder:
        write_json(folder / ANSWERS, tensors.answer_texts)
    return scores
