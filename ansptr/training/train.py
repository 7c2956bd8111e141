"""One run: from its plan, through checkpoints, to a model folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import keras
import tensorflow as tf

from ansptr.errors import InputError
from ansptr.progress import log
from ansptr.runtimes.startup import uses_onednn
from ansptr.store.folders import new_folder
from ansptr.store.manifests import Scores
from ansptr.training.export import export, load_weights, serving_function
from ansptr.training.graph import build_graph
from ansptr.training.loop import Loop
from ansptr.training.plan import Plan
from ansptr.training.strategy import WORKER_LOST, Strategy
from ansptr.training.task import Trainer
from ansptr.training.watch import Watcher, scores_in, scores_text
from ansptr.vocabulary.stored import hash_vocabulary


def train(plan: Plan[Any, Any], trainer: Trainer, metric: str, strategy: Strategy) -> Scores:
    """Train, or go on from the checkpoint; export the best weights; return their scores."""
    with _plain_errors():
        mine = plan.checkpoint.identity | asdict(plan.recipe)
        for name, value in strategy.from_chief(mine).items():
            if mine[name] != value:
                raise InputError(f"the chief's {name} is {value}, and this worker's is {mine[name]}")
        return strategy.from_chief(_train(plan, trainer, metric, strategy))


def _train(plan: Plan[Any, Any], trainer: Trainer, metric: str, strategy: Strategy) -> Scores:
    checkpoint = plan.checkpoint
    keras.utils.set_random_seed(plan.recipe.seed)
    graph = build_graph(plan.model)
    weights = f"{graph.count_params():,} weights"
    log.info("Training %s (%s), %s, on %s", plan.model.name, weights, plan.origin, strategy)
    read = serving_function(graph)
    loop = Loop(graph, trainer, strategy, checkpoint, lambda: trainer.validate(read), metric)
    if not strategy.is_chief:
        loop.run(lambda state: None)
        return {}
    if saved := checkpoint.load():
        loop.resume(*saved)
    elif plan.init:
        load_weights(graph, plan.init)
        loop.state.is_validation_due = True  # so that fine-tuning cannot end worse than it began
    if loop.state.onednn not in (None, uses_onednn()):
        began_with = f"TF_ENABLE_ONEDNN_OPTS={int(bool(loop.state.onednn))}"
        raise InputError(f"this run began with other kernels; start it with {began_with}, or add --restart")
    loop.state.onednn = uses_onednn()
    watcher = Watcher(plan.output, metric, loop.state)
    loop.run(watcher.update)

    best, manifest = loop.best_entry(), plan.manifest()
    manifest.validation = scores_in(best)
    with new_folder(plan.output, manifest) as folder:
        export(graph, read, folder)
        trainer.save(folder, manifest, best, read)
        manifest.vocabulary_hash = hash_vocabulary(folder)
        for file in watcher.finish(loop.state):
            shutil.copyfile(file, folder / file.name)
    checkpoint.path.unlink(missing_ok=True)
    if plan.init:
        before, after = map(scores_text, (loop.state.history[0], best))
        log.info("Validation before fine-tuning: %s. After: %s", before, after)
    if not best["step"]:
        log.warning("Fine-tuning did not beat %s on validation, so its weights are kept", plan.init)
    return manifest.validation


@contextmanager
def _plain_errors() -> Iterator[None]:
    """TensorFlow has its own errors for a full disk and a lost worker."""
    try:
        yield
    except (*WORKER_LOST, tf.errors.ResourceExhaustedError) as error:
        what = "a worker was lost" if isinstance(error, WORKER_LOST) else "out of disk space or memory"
        log.debug(error.message)
        raise InputError(f"{what}. The same command goes on from the last checkpoint") from None
