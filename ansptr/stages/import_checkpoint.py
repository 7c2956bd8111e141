"""Turn a pretrained checkpoint into one of our models."""

from dataclasses import asdict
from pathlib import Path

from ansptr.errors import InputError, file_errors
from ansptr.progress import log
from ansptr.runtimes.startup import start_tensorflow
from ansptr.span.calibration import Calibration
from ansptr.span.cascade import FIRST_STAGE, Thresholds
from ansptr.span.models.base import SpanModel
from ansptr.stages.pretrained import Pretrained
from ansptr.stages.sources import PathLike
from ansptr.store.builtin import ACCURATE_CHECKPOINT, STARTER
from ansptr.store.files import hash_files
from ansptr.store.folders import check_replaceable, copy_folder, kind_of, new_folder
from ansptr.store.hub import WEIGHTS
from ansptr.store.manifests import ModelManifest
from ansptr.vocabulary.stored import VOCABULARY_FOLDER, hash_vocabulary

_MAX_ANSWER_TOKENS = 30
# Of each behind the starter, from benchmarks/cascade_thresholds.py.
_CASCADE_CALIBRATIONS = {ACCURATE_CHECKPOINT: Calibration(0.349, 1.426)}


@file_errors()
def import_checkpoint(
    checkpoint: PathLike, out: PathLike, *, cascade: bool = False, overwrite: bool = False
) -> None:
    if kind_of(Path(out)) == "model" and not overwrite:
        raise InputError(f"{out}: holds a finished model; name another folder, or add --overwrite")
    check_replaceable(Path(out), ModelManifest)
    pretrained = Pretrained.open(str(checkpoint))
    reads = isinstance(pretrained.model, SpanModel)
    if cascade and not reads:
        raise InputError(
            f"{checkpoint}: is a {pretrained.model.name}; --cascade is for a question-answering model"
        )
    log.info("Converting %s", checkpoint)
    start_tensorflow()
    from ansptr.training.export import export, serving_function
    from ansptr.training.graph import build_graph

    manifest = ModelManifest(
        task="span" if reads else "choice",
        architecture={"name": pretrained.model.name} | asdict(pretrained.model),
        settings={"checkpoint": pretrained.folder.name if Path(checkpoint).is_dir() else str(checkpoint)},
        input_hash=hash_files([pretrained.folder / WEIGHTS]),
        max_answer_tokens=_MAX_ANSWER_TOKENS if reads else 0,
        has_null=reads,
        cascade=Thresholds()._asdict() if cascade else None,
    )
    if cascade and (calibration := _CASCADE_CALIBRATIONS.get(str(checkpoint))):
        manifest.calibration = calibration.slope, calibration.shift
    with new_folder(Path(out), manifest) as folder:
        pretrained.save_vocabulary(folder / VOCABULARY_FOLDER)
        manifest.vocabulary_hash = hash_vocabulary(folder)
        graph = build_graph(pretrained.model)
        weights = {weight.path.partition("/")[2]: weight for weight in graph.weights}
        for path, values in pretrained.weights():
            if values.shape != weights[path].shape:
                raise InputError(f"{checkpoint}: {path} is {values.shape}, unlike its config.json")
            weights[path].assign(values)
        export(graph, serving_function(graph), folder)
        if cascade:
            copy_folder(STARTER, folder / FIRST_STAGE)
    log.info("Saved %s", out)
