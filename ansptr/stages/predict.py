"""The last stage: the best answer to every question."""

from collections.abc import Sequence
from pathlib import Path

from ansptr.errors import file_errors
from ansptr.formats.example import Dataset
from ansptr.formats.predictions import Predictions, check_predictions_output, write_predictions
from ansptr.formats.read import Source, read_dataset
from ansptr.progress import log
from ansptr.stages.sources import PathLike, files_of, is_path
from ansptr.store.folders import MANIFEST, kind_of, read_manifest
from ansptr.store.manifests import ModelManifest
from ansptr.tasks import task_named


@file_errors()
def predict(
    questions: Source,
    out: PathLike | None = None,
    *,
    model: PathLike | Sequence[PathLike] = "compact",
    abstain: bool | None = None,
    format: str | None = None,
    overwrite: bool = False,
) -> Predictions:
    """Answer a file or rows, and write `out` if it is named. Several models make an ensemble."""
    models: list[PathLike] = [model] if is_path(model) else list(model)  # type: ignore[arg-type]
    dataset = read_dataset(questions, format)
    if out:
        folders = [folder for folder in files_of(*models) if kind_of(folder) == "model"]
        of_models = [f / name for f in folders for name in (MANIFEST, *read_manifest(f, ModelManifest).files)]
        check_predictions_output(Path(out), [*files_of(questions), *of_models], overwrite)
    return answer_all(dataset, models, abstain, Path(out) if out else None)


def answer_all(
    dataset: Dataset, models: Sequence[PathLike], abstain: bool | None, out: Path | None
) -> Predictions:
    predictions = task_named(dataset.task).predict(dataset, models, abstain)
    log.info("Answered %d questions with the model %s", len(predictions), " + ".join(map(str, models)))
    if out:
        write_predictions(out, predictions)
        log.info("Wrote %s", out)
    return predictions
