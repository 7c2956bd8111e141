"""The one place that knows the earlier stored formats. Files are upgraded as they are read, not rewritten."""

from pathlib import Path

from ansptr.errors import InputError
from ansptr.store.files import Json

FORMAT_VERSION = 3

_BEFORE_SELF_ATTENTION = {"self_attention": False}
# Settings that a model has gained since, each with the value that gives the earlier design.
_GAINED: dict[str, Json] = {
    "story-hops": {"hops": 2, "word_links": False},
    "stacked-blstm": {"keywords": False},
}
_QA_LSTM_BEFORE_MUON = {"optimizer": "adam", "learning_rate": 0.002, "epochs": 10, "dropout": 0.3}
_WEIGHTS_BEFORE_OVERLAP = 38  # a story's signs have since gained the expected overlap
_STARTER_WORDS = "b6c6fddadc537dcd6f9fb82e89571d28fe31edb2ed8c599b6103c8a897c52e84"  # its vocabulary's hash


def upgrade_manifest(stored: Json, path: Path) -> Json:
    version, is_model = _version(stored, path), stored["ansptr"] == "model"
    if version < 2:
        stored["task"] = "span"
        if is_model:
            stored["architecture"] |= _BEFORE_SELF_ATTENTION
    if version < 3 and is_model:
        stored.setdefault("task", "span")  # an imported checkpoint had none
        _, vocabulary, init = stored.get("request", {}).get("sources", ("", "", None))
        if stored["architecture"]["name"] == "fast-choice" and stored["lexicon_hash"] == _STARTER_WORDS:
            init = init or "starter"  # which went unrecorded where it was the default
        stored |= {"tensors_vocabulary_hash": vocabulary, "init": init}
        if stored["task"] == "choice" and "settings" in stored:
            stored["settings"]["precision"] = "float32"
    if is_model:
        stored["architecture"] = _GAINED.get(stored["architecture"]["name"], {}) | stored["architecture"]
        if len(stored.get("story_weights", ())) == _WEIGHTS_BEFORE_OVERLAP:
            stored["story_weights"].insert(-1, 0.0)
    return stored


def upgrade_checkpoint(header: Json, path: Path) -> Json:
    if _version(header, path) < 2 and header["identity"]["model"] == "fast-match":
        header["identity"] |= _BEFORE_SELF_ATTENTION
        header["state"]["earlier_defaults"] = _BEFORE_SELF_ATTENTION
    if (gained := _GAINED.get(header["identity"]["model"], {})).keys() - header["identity"].keys():
        header["identity"] |= gained
        header["state"]["earlier_defaults"] = gained
    if header["format"] < 3 and header["identity"]["model"].startswith("qa-lstm"):
        header["state"]["earlier_defaults"] = _QA_LSTM_BEFORE_MUON
    return header


def _version(stored: Json, path: Path) -> int:
    if stored["format"] > FORMAT_VERSION:
        raise InputError(f"{path}: format {stored['format']} needs a newer ansptr")
    return int(stored["format"])
