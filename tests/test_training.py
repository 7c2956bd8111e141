import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import tensorflow as tf
from conftest import with_package

from ansptr.builtin import SAMPLE_TRAIN
from ansptr.models.catalog import build_model
from ansptr.tensors.midprocess import midprocess
from ansptr.text.preprocess import preprocess
from ansptr.training.batches import Batches
from ansptr.training.plan import plan_run
from ansptr.training.step import Stepper

SMALL = ("--model", "match-lstm-paper", "--hidden", "6", "--batch-size", "30")


@pytest.fixture(scope="module")
def tensors(tmp_path_factory, glove):
    folder = tmp_path_factory.mktemp("stages")
    preprocess([SAMPLE_TRAIN], folder / "tokens")
    midprocess(folder / "tokens", folder / "tensors", vectors=str(glove))
    return folder / "tensors"


def history(model):
    return [json.loads(line) for line in (model / "history.jsonl").read_text().splitlines()]


def test_an_interrupted_run_ends_as_an_undisturbed_one(ansptr, tensors, tmp_path):
    arguments = ["train", str(tensors), "stopped", *SMALL, "--epochs", "14"]
    command = [sys.executable, "-m", "ansptr", *arguments]
    with subprocess.Popen(
        command, cwd=tmp_path, env=with_package(), stderr=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stderr if "validation" in line)
        run.send_signal(signal.SIGSTOP)
        second = ansptr(*arguments)
        run.send_signal(signal.SIGTERM)
        run.send_signal(signal.SIGCONT)
        assert "The same command goes on" in run.stderr.read()
    assert "another process is training" in second.error
    assert run.returncode == 128 + signal.SIGTERM
    assert not (tmp_path / "stopped").exists()
    assert "hidden was 6, not 7" in ansptr(*arguments, "--hidden", 7).error

    assert "Resuming from step" in ansptr(*arguments).err
    assert ansptr("train", tensors, "undisturbed", *arguments[3:]).code == 0
    resumed, undisturbed = (
        tf.saved_model.load(tmp_path / name).weights for name in ("stopped", "undisturbed")
    )
    for name, weight in undisturbed.items():
        np.testing.assert_array_equal(resumed[name], weight)
    losses = [[entry["loss"] for entry in history(tmp_path / name)] for name in ("stopped", "undisturbed")]
    assert losses[0] == losses[1]
    assert not list(tmp_path.glob("*.npz"))


def test_minutes_end_the_run(ansptr, tensors, tmp_path):
    began = time.monotonic()
    assert ansptr("train", tensors, "timed", *SMALL, "--minutes", 0.05).code == 0
    assert 3 <= history(tmp_path / "timed")[-1]["seconds"] <= time.monotonic() - began


def test_a_diverging_run_is_stopped(ansptr, tensors, tmp_path):
    outcome = ansptr("train", tensors, "wild", *SMALL, "--learning-rate", 1e38, "--epochs", 50)
    assert "the loss is not a number" in outcome.error
    assert not (tmp_path / "wild").exists()


def test_xla_and_sharding_take_the_same_step_as_the_plain_graph(tensors, tmp_path):
    plan = plan_run(tensors, tmp_path, "match-lstm-paper", None, {"hidden": 6, "dropout": 0.0})
    batches = Batches(plan.tensors, plan.recipe, has_null=False)
    draw = next(draw for draw in batches.epoch(0) if len(draw.rows) < plan.recipe.batch_size)
    model = build_model(plan.architecture)
    start, ends = model.get_weights(), []
    for shards, compiled in ((1, False), (2, True)):
        model.set_weights(start)
        stepper = Stepper(model, plan.recipe, compiled)
        loss = stepper(batches.build(draw, 0, shards, False, compiled), 0.01, compiled)
        ends.append([loss, *np.concatenate([v.numpy().ravel() for v in stepper.optimizer.variables])])
    np.testing.assert_allclose(*ends, rtol=1e-3, atol=1e-6)
