"""Whether a model's folder may be written, or already holds what a command asks for."""

from pathlib import Path

from ansptr.errors import InputError
from ansptr.store.files import Json, read_json
from ansptr.store.folders import MANIFEST, check_replaceable, kind_of, open_folder
from ansptr.training.checkpoint import Checkpoint


def check_output(output: Path, overwrite: bool, request: Json | None = None) -> None:
    """A model that this same `request` made is no obstacle: a command killed after saving can be rerun."""
    if kind_of(output) == "model" and not overwrite and not (request and _was_made_by(output, request)):
        raise InputError(f"{output}: holds a finished model; name another folder, or add --overwrite")
    check_replaceable(output, "model")


def finished_scores(output: Path, request: Json) -> Json:
    """The validation scores of the model that this request made, or none if there is work left."""
    if (
        kind_of(output) != "model"
        or not _was_made_by(output, request)
        or Checkpoint.of(output, {}).path.exists()
    ):
        return {}
    scores: Json = open_folder(output, "model")["validation"]
    return scores


def _was_made_by(model: Path, request: Json) -> bool:
    stored = read_json(model / MANIFEST).get("request", {})
    return all(stored.get(key) == value for key, value in request.items())
