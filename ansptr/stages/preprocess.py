"""The first stage: questions to a tokens folder."""

from collections.abc import Sequence
from pathlib import Path

from ansptr.errors import InputError, file_errors
from ansptr.formats.example import Dataset
from ansptr.formats.read import Source, read_dataset, source_name
from ansptr.progress import log, some_of
from ansptr.stages.sources import PathLike, files_of, is_path
from ansptr.store.files import Json, hash_files
from ansptr.store.folders import check_replaceable, new_folder
from ansptr.store.manifests import TokensManifest
from ansptr.tasks import task_named
from ansptr.training.task import Tally


@file_errors()
def preprocess(questions: Source | Sequence[PathLike], out: PathLike, *, format: str | None = None) -> Json:
    """Tokenise a file, several files, or rows. Returns how many were read, kept, repaired and dropped."""
    is_several = isinstance(questions, list | tuple) and questions and all(map(is_path, questions))
    sources: list[Source] = list(questions) if is_several else [questions]  # type: ignore[arg-type,list-item]
    check_replaceable(Path(out), TokensManifest, files_of(*sources))
    datasets = [read_dataset(source, format, need_answers=True) for source in sources]
    check_one_task([(source_name(source), each.task) for source, each in zip(sources, datasets, strict=True)])
    return report_tokens(write_tokens(datasets, files_of(*sources), Path(out)))


def check_one_task(tasks: Sequence[tuple[object, str]]) -> None:
    """Each comes with the name of what holds its questions."""
    (first, its_task), *others = tasks
    for name, task in others:
        if task != its_task:
            raise InputError(f"{name}: holds {task} questions, but {first} holds {its_task} questions")


def write_tokens(datasets: Sequence[Dataset], files: Sequence[Path], out: Path) -> TokensManifest:
    training, tally = task_named(datasets[0].task).training(), Tally()
    examples = [example for dataset in datasets for example in dataset.examples]
    corpus = training.tokenize(examples, tally)
    if not corpus.examples:
        causes = "; ".join(f"{reason} ({places[0]})" for reason, places in tally.dropped.items())
        raise InputError(f"nothing to train on: {causes}")
    counts = {
        "read": len(examples),
        "kept": len(corpus.examples),
        "repaired": dict(tally.repaired),
        "dropped": {reason: len(places) for reason, places in tally.dropped.items()},
    }
    manifest = TokensManifest(task=datasets[0].task, counts=counts, dropped_at=dict(tally.dropped))
    with new_folder(out, manifest) as folder:
        corpus.save(folder)
        is_in_files = files and not training.reads_other_files
        manifest.input_hash = hash_files(files if is_in_files else sorted(folder.iterdir()))
    return manifest


def report_tokens(manifest: TokensManifest) -> Json:
    counts = manifest.counts
    repaired, dropped = (sum(counts[key].values()) for key in ("repaired", "dropped"))
    log.info("Read %d examples: %d repaired, %d dropped", counts["read"], repaired, dropped)
    for reason, count in counts["repaired"].items():
        log.info("  %d repaired: %s", count, reason)
    for reason, places in manifest.dropped_at.items():
        log.warning("  %d dropped: %s (%s)", len(places), reason, some_of(places))
    return counts
