"""The training stage: a tensors folder to checkpoints to a model folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict

import keras
import tensorflow as tf

from ansptr.errors import InputError
from ansptr.models.catalog import build_model
from ansptr.progress import log
from ansptr.store.files import Json
from ansptr.store.folders import check_replaceable, new_folder
from ansptr.store.outputs import only_writer
from ansptr.training.export import export, load_weights, serving_function
from ansptr.training.finished import finished_scores
from ansptr.training.loop import Loop
from ansptr.training.plan import Plan
from ansptr.training.strategy import WORKER_LOST, Strategy
from ansptr.training.tasks import METRICS, task_for
from ansptr.training.watch import SCORE_NAMES, Watcher
from ansptr.vocabulary.words import hash_vocabulary


def train(plan: Plan, strategy: Strategy, request: Json, restart: bool, overwrite: bool) -> Json:
    """Train, or go on from the checkpoint; export the best weights; return their scores.

    `request` stands for the command. If it has already made this model, there is nothing to do.
    """
    with only_writer(plan.output, "training") if strategy.is_chief else nullcontext(), _plain_errors():
        if scores := strategy.from_chief({} if overwrite else finished_scores(plan.output, request)):
            log.info("%s is already trained", plan.output)
            return scores
        if strategy.is_chief:
            check_replaceable(plan.output, "model")
        if restart and strategy.is_chief:
            plan.checkpoint.path.unlink(missing_ok=True)
        return strategy.from_chief(_train(plan, strategy, request))


def _train(plan: Plan, strategy: Strategy, request: Json) -> Json:
    architecture, checkpoint = plan.architecture, plan.checkpoint
    mine = checkpoint.identity | asdict(plan.recipe)
    for name, value in strategy.from_chief(mine).items():
        if mine[name] != value:
            raise InputError(f"the chief's {name} is {value}, and this worker's is {mine[name]}")
    saved = checkpoint.load() if strategy.is_chief else None
    keras.utils.set_random_seed(plan.recipe.seed)
    model = build_model(architecture)
    log.info("Training %s (%s weights) on %s", architecture.name, f"{model.count_params():,}", strategy)

    task, metric = task_for(plan), METRICS[architecture.task]
    read = serving_function(model)
    read.get_concrete_function()  # traced here, not in two threads at once
    loop = Loop(model, task.batches, strategy, checkpoint, lambda: task.validate(read), metric)
    if saved:
        loop.resume(*saved)
    elif plan.init and strategy.is_chief:
        load_weights(model, plan.init)
        loop.keep_if_best()  # so that fine-tuning cannot end worse than it began
    if not strategy.is_chief:
        loop.run(lambda state: None)
        return {}
    watcher = Watcher(plan.output, metric, loop.state)
    loop.run(watcher.update)

    best = loop.best_entry()
    if not best["step"]:
        log.warning("Fine-tuning did not beat %s on validation, so its weights are kept", plan.init)
    scores = {key: best[key] for key in SCORE_NAMES if key in best}
    manifest = {key: plan.tensors.manifest[key] for key in ("input_hash", "counts")} | {
        "task": architecture.task,
        "architecture": asdict(architecture),
        "settings": asdict(plan.recipe),
        "request": request,
        "validation": scores,
    }
    with new_folder(plan.output, "model", manifest) as folder:
        export(model, read, folder)
        manifest |= task.save(folder, best, read) | {"lexicon_hash": hash_vocabulary(folder)}
        for file in watcher.finish(loop.state):
            shutil.copyfile(file, folder / file.name)
    checkpoint.path.unlink(missing_ok=True)
    return scores


@contextmanager
def _plain_errors() -> Iterator[None]:
    """TensorFlow has its own errors for a full disk and a lost worker."""
    try:
        yield
    except (*WORKER_LOST, tf.errors.ResourceExhaustedError) as error:
        what = "a worker was lost" if isinstance(error, WORKER_LOST) else "out of disk space or memory"
        log.debug(error.message)
        raise InputError(f"{what}. The same command goes on from the last checkpoint") from None
