"""Turn a pretrained checkpoint into one of our models."""

from dataclasses import asdict
from pathlib import Path

from ansptr.errors import InputError
from ansptr.models.catalog import build_model
from ansptr.span.calibration import Calibration
from ansptr.span.cascade import FIRST_STAGE, Thresholds
from ansptr.span.pretrained import Pretrained
from ansptr.store.builtin import STARTER
from ansptr.store.files import Json, hash_files
from ansptr.store.folders import copy_folder, new_folder
from ansptr.store.hub import WEIGHTS
from ansptr.training.export import export, serving_function
from ansptr.vocabulary.words import VOCABULARY_FOLDER, hash_vocabulary

_MAX_ANSWER_TOKENS = 30


def convert(pretrained: Pretrained, output: Path, cascade: bool) -> None:
    manifest: Json = {
        "architecture": asdict(pretrained.architecture),
        "settings": {
            "checkpoint": pretrained.folder.name if Path(pretrained.source).is_dir() else pretrained.source
        },
        "input_hash": hash_files([pretrained.folder / WEIGHTS]),
        "max_answer_tokens": _MAX_ANSWER_TOKENS,
        "has_null": True,
        "calibration": Calibration(),
    }
    with new_folder(output, "model", manifest) as folder:
        pretrained.save_vocabulary(folder / VOCABULARY_FOLDER)
        manifest["lexicon_hash"] = hash_vocabulary(folder)
        model = build_model(pretrained.architecture)
        weights = {weight.path.partition("/")[2]: weight for weight in model.weights}
        for path, values in pretrained.weights():
            if values.shape != weights[path].shape:
                raise InputError(f"{pretrained.source}: {path} is {values.shape}, unlike its config.json")
            weights[path].assign(values)
        export(model, serving_function(model), folder)
        if cascade:
            copy_folder(STARTER, folder / FIRST_STAGE)
            manifest["cascade"] = Thresholds()._asdict()
