"""The second stage: a tokens folder and word vectors to a tensors folder."""

from pathlib import Path

from ansptr.errors import InputError, file_errors
from ansptr.progress import log
from ansptr.stages.preprocess import check_one_task
from ansptr.stages.sources import PathLike, files_of
from ansptr.store.builtin import model_folder
from ansptr.store.files import hash_files
from ansptr.store.folders import MANIFEST, check_replaceable, new_folder, open_folder
from ansptr.store.manifests import ModelManifest, TensorsManifest, TokensManifest
from ansptr.tasks import task_named
from ansptr.training.holdout import hold_out
from ansptr.training.options import Count
from ansptr.vocabulary.stored import VOCABULARY_FOLDER, VocabularySource, hash_vocabulary


@file_errors()
def midprocess(
    tokens: PathLike,
    out: PathLike,
    *,
    vectors: PathLike | None = None,
    dimension: int | None = None,
    valid: PathLike | None = None,
    init: PathLike | None = None,
    teacher: PathLike | None = None,
) -> dict[str, int]:
    """Write padded tensors. Returns how many questions there are to train and to validate on."""
    check_replaceable(Path(out), TensorsManifest, files_of(vectors))
    valid_tokens = Path(valid) if valid else None
    manifest = write_tensors(Path(tokens), valid_tokens, Path(out), vectors, dimension, init, teacher)
    return report_tensors(manifest)


def write_tensors(
    tokens: Path,
    valid: Path | None,
    out: Path,
    vectors: PathLike | None,
    dimension: int | None,
    init: PathLike | None,
    teacher: PathLike | None,
) -> TensorsManifest:
    if init and (vectors or dimension):
        raise InputError("--init keeps that model's vectors; leave out --vectors and --dimension")
    if dimension is not None and Count.check("dimension", dimension) and not vectors:
        raise InputError("--dimension describes --vectors; give both, or neither")
    sources = [(folder, open_folder(folder, TokensManifest)) for folder in (tokens, valid) if folder]
    check_one_task([(folder, source.task) for folder, source in sources])
    task = sources[0][1].task
    training = task_named(task).training()
    model = model_folder(init) if init else None if vectors else training.words_from
    if model and open_folder(model, ModelManifest) and not (model / VOCABULARY_FOLDER).is_dir():
        raise InputError(f"{init}: is a baseline, which has nothing to fine-tune")
    if teacher and not training.distils:
        raise InputError(f"--teacher is for span questions, and these are {task} questions")
    hashes = [source.input_hash for _, source in sources]
    if teacher:
        open_folder(teacher_folder := model_folder(teacher), ModelManifest)
        hashes.append(hash_files([teacher_folder / MANIFEST]))

    corpus = training.load_corpus(tokens)
    if valid:
        valid_corpus = training.load_corpus(valid)
        train, held, unit = corpus.examples, valid_corpus.as_examples(valid_corpus.examples), None
    else:
        train, rows, unit = hold_out(corpus.examples)
        held = corpus.as_examples(rows)
    manifest = TensorsManifest(
        task=task,
        input_hash="+".join(hashes),
        settings={"vectors": Path(vectors).name if vectors else None, "held_out": unit},
    )
    manifest.init, manifest.teacher = _stored_name(init), _stored_name(teacher)
    with new_folder(out, manifest) as folder:
        source = VocabularySource(model, str(vectors) if vectors else None, dimension)
        training.save_tensors(corpus, train, held, source, folder, manifest)
        manifest.vocabulary_hash = hash_vocabulary(folder)
    return manifest


def _stored_name(model: PathLike | None) -> str | None:
    """A built-in model goes by name, so that the tensors can move to another machine."""
    if not model:
        return None
    return str(Path(model).resolve() if model_folder(model) == Path(model) else model)


def report_tensors(manifest: TensorsManifest) -> dict[str, int]:
    counts, unit = manifest.counts, manifest.settings["held_out"]
    held = f", held out as whole {unit}" if unit else ""
    log.info("%d questions to train on, and %d to validate on%s", counts["train"], counts["valid"], held)
    if counts.get("too_long"):
        log.warning("  %d dropped: the answer is longer than a window", counts["too_long"])
    return counts
