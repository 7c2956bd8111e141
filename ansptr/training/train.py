"""The training stage: a tensors folder to checkpoints to a model folder."""

import json
from dataclasses import asdict

import keras
import tensorflow as tf
from filelock import FileLock, Timeout

from ansptr.errors import InputError
from ansptr.inference.reader import Reader
from ansptr.models.catalog import build_model
from ansptr.progress import log
from ansptr.runtime import cores
from ansptr.storage import Json, new_folder
from ansptr.training.batches import Batches
from ansptr.training.export import export, load_weights, serving_function
from ansptr.training.loop import Loop
from ansptr.training.plan import Plan
from ansptr.training.validation import validate


def train(plan: Plan, restart: bool = False) -> Json:
    """Train, or go on from the checkpoint; export the best weights; return their scores."""
    checkpoint = plan.checkpoint.path
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    lock = checkpoint.with_name(f".{checkpoint.stem}.lock")
    try:
        with FileLock(lock, blocking=False):
            if restart:
                checkpoint.unlink(missing_ok=True)
            best = _train(plan)
            checkpoint.unlink()
    except Timeout:
        raise InputError(f"{plan.output}: another process is training into it") from None
    lock.unlink(missing_ok=True)
    return best


def _train(plan: Plan) -> Json:
    tensors, architecture = plan.tensors, plan.architecture
    saved = plan.checkpoint.load()
    keras.utils.set_random_seed(plan.recipe.seed)
    model = build_model(architecture)
    gpus = tf.config.list_logical_devices("GPU")
    device = gpus[0].name if gpus else f"the CPU (no GPU found; cores: {cores()})"
    log.info("Training %s (%s weights) on %s", architecture.name, f"{model.count_params():,}", device)

    read = serving_function(model)
    read.get_concrete_function()  # traced here, not in two threads at once
    reader = Reader(
        lambda **inputs: read(inputs), tensors.lexicon, plan.max_answer_tokens, architecture.has_null
    )
    batches = Batches(tensors, plan.recipe, architecture.has_null)
    loop = Loop(model, batches, plan.checkpoint, lambda: validate(reader, tensors.valid))
    if saved:
        loop.resume(*saved)
    elif plan.init:
        load_weights(model, plan.init)
        loop.keep_if_best()  # so that fine-tuning cannot end worse than it began
    loop.run()

    best = loop.best_entry()
    if not best["step"]:
        log.warning("Fine-tuning did not beat %s on validation, so its weights are kept", plan.init)
    scores = {key: best[key] for key in ("exact_match", "f1")}
    manifest = {
        "architecture": asdict(architecture),
        "settings": asdict(plan.recipe),
        "input_hash": tensors.manifest["input_hash"],
        "lexicon_hash": tensors.manifest["lexicon_hash"],
        "counts": tensors.manifest["counts"],
        "max_answer_tokens": plan.max_answer_tokens,
        "has_null": architecture.has_null,
        "calibration": best["calibration"],
        "validation": scores,
    }
    with new_folder(plan.output, "model", manifest) as folder:
        export(model, read, folder)
        tensors.lexicon.copy_into(folder)
        (folder / "history.jsonl").write_text("".join(f"{json.dumps(e)}\n" for e in loop.state.history))
    return scores
