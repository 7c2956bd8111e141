"""Every stage in turn."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from ansptr.errors import InputError, file_errors
from ansptr.formats.example import Dataset
from ansptr.formats.faq import is_faq
from ansptr.formats.predictions import check_predictions_output
from ansptr.formats.read import Source, read_dataset, source_name
from ansptr.progress import log
from ansptr.stages.configure import check_settings, first_that_suits
from ansptr.stages.evaluate import score_all
from ansptr.stages.faq import report_scores, store_faq
from ansptr.stages.midprocess import report_tensors, write_tensors
from ansptr.stages.predict import answer_all
from ansptr.stages.preprocess import check_one_task, report_tokens, write_tokens
from ansptr.stages.sources import PathLike, files_of, is_path
from ansptr.stages.train import Job, training_lock
from ansptr.store.builtin import model_folder
from ansptr.store.folders import check_replaceable, kind_of, new_folder, read_manifest, scratch_beside
from ansptr.store.manifests import Manifest, ModelManifest, Scores, TensorsManifest
from ansptr.store.outputs import beside
from ansptr.tasks import task_named
from ansptr.training.checkpoint import Checkpoint
from ansptr.training.cluster import is_chief
from ansptr.training.options import Setting
from ansptr.training.sweep import SWEEP
from ansptr.training.watch import scores_text
from ansptr.vocabulary.stored import hash_vocabulary


@file_errors()
def run(
    train: Source,
    *,
    out: PathLike | None = None,
    test: Source | None = None,
    valid: Source | None = None,
    format: str | None = None,
    vectors: PathLike | None = None,
    dimension: int | None = None,
    model: str | None = None,
    init: PathLike | None = None,
    teacher: PathLike | None = None,
    overwrite: bool = False,
    restart: bool = False,
    **settings: Setting,
) -> Scores:
    """Train a model, by default by fine-tuning `compact`. Returns the test scores, or else validation's."""
    if not (out or is_path(train)):
        raise InputError("name the model's folder, with out=")
    folder = Path(out or Path("saved_models", Path(source_name(train)).stem))
    named = check_settings(settings)
    given = {"train": train, "valid": valid, "test": test}
    sources = {role: source for role, source in given.items() if source is not None}
    sets = {
        role: read_dataset(source, format, need_answers=role != "test") for role, source in sources.items()
    }
    check_one_task([(source_name(sources[role]), dataset.task) for role, dataset in sets.items()])
    training = task_named(sets["train"].task).training()
    if valid is None and training.reads_other_files and (found := _validation_beside(train, test)):
        log.info("Validating on %s", found)
        sources["valid"], sets["valid"] = found, read_dataset(found, format, need_answers=True)
    inputs, work = files_of(*sources.values(), vectors), beside(folder, "{}.work")
    check_replaceable(folder, ModelManifest, inputs)
    if not (init or vectors or model):
        is_going_on = is_chief() and not restart and _has_begun(folder, overwrite)
        begun = [name for name in training.run_fine_tunes if is_going_on and _were_made_for(name, work)]
        init = first_that_suits(begun or training.run_fine_tunes, named)
    if is_faq(sets["train"]) and not (model or init or vectors or teacher):
        if "test" in sets:
            check_predictions_output(work / "predictions.json", inputs, overwrite)
        store_faq(sets["train"], sets.get("valid"), folder, inputs, list(named), overwrite)
        return ("test" in sets and _test(sets["test"], folder, None, work)) or report_scores(folder)

    # The stage files are drafted aside, so that a run which is refused changes nothing.
    with (
        training_lock(folder),
        scratch_beside(folder, "stages") if is_chief() else TemporaryDirectory() as scratch,
    ):
        draft = Path(scratch)
        tokens = {
            name: write_tokens([sets[role]], files_of(sources[role]), draft / name)
            for role, name in (("train", "tokens"), ("valid", "valid-tokens"))
            if role in sets
        }
        valid_tokens = draft / "valid-tokens" if "valid" in sets else None
        tensors = write_tensors(
            draft / "tokens", valid_tokens, draft / "tensors", vectors, dimension, init, teacher
        )
        made: dict[str, Manifest] = {**tokens, "tensors": tensors}

        def job_on(stages: Path) -> Job:
            return Job(stages / "tensors", folder, model, init, settings, overwrite, restart)

        is_resumed = (
            is_chief() and not restart and _has_begun(folder, overwrite) and _is_same_data(draft, work)
        )
        job = job_on(work if is_resumed else draft)
        if is_chief() and "test" in sets:
            check_predictions_output(work / "predictions.json", inputs, overwrite)
        if is_chief() and not is_resumed:
            _move_stages(made, draft, work, inputs)
            job = job_on(work)
        for manifest in tokens.values():
            report_tokens(manifest)
        report_tensors(tensors)
        if not (scores := job.run()):
            return {}  # the results are the chief's
        if "test" in sets and (tested := _test(sets["test"], folder, job.init, work)):
            return tested
    log.info(
        "Validation scores, on %d questions that also chose the weights:",
        read_manifest(folder, ModelManifest).counts["valid"],
    )
    return scores


def _test(questions: Dataset, model: Path, init: Path | None, work: Path) -> Scores:
    task = task_named(questions.task)
    if scores := score_all(questions, answer_all(questions, [model], None, work / "predictions.json")):
        if init and read_manifest(init, ModelManifest).task == questions.task:
            before = task.score(questions, task.predict(questions, [init], None))
            log.info("Test before fine-tuning: %s. After: %s", scores_text(before), scores_text(scores))
        log.info("Test scores, on %d questions:", len(task.scorable(questions)))
    return scores


def _move_stages(made: dict[str, Manifest], draft: Path, work: Path, inputs: list[Path]) -> None:
    for name, manifest in made.items():
        check_replaceable(work / name, type(manifest), inputs)
    for name, manifest in made.items():
        with new_folder(work / name, manifest) as folder:
            for entry in (draft / name).iterdir():
                shutil.move(entry, folder)


def _has_begun(model: Path, overwrite: bool) -> bool:
    is_kept = model.exists() and not overwrite
    return is_kept or Checkpoint.of(model).path.exists() or any(beside(model, SWEEP).glob("*.npz"))


def _were_made_for(model: str, stages: Path) -> bool:
    """A run keeps the model that it began with, which another release may have chosen."""
    words = read_manifest(model_folder(model), ModelManifest).vocabulary_hash
    tensors = stages / "tensors"
    return kind_of(tensors) == "tensors" and read_manifest(tensors, TensorsManifest).vocabulary_hash == words


def _is_same_data(*stages: Path) -> bool:
    """A run goes on with the tensors that it began with, which another release may have made."""
    folders = [folder / "tensors" for folder in stages]
    if not all(kind_of(folder) == "tensors" for folder in folders):
        return False
    manifests = [read_manifest(folder, TensorsManifest) for folder in folders]
    vectors = {hash_vocabulary(folder, only_vectors=True) for folder in folders}
    return len(vectors) == len({(manifest.input_hash, manifest.init) for manifest in manifests}) == 1


def _validation_beside(train: Source, test: Source | None) -> Path | None:
    """A set's own validation file, as `mc160.dev.tsv` beside `mc160.train.tsv`. Never the test file."""
    for source in files_of(train):
        for word in ("dev", "DEV", "valid", "validation"):
            found = source.with_name(re.sub("(?i)train|trn", word, source.name))
            if found.is_file() and not any(map(found.samefile, files_of(train, test))):
                return found
    return None
