import errno
import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from conftest import ROOT, python, with_package
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ansptr import InputError, Reader, train
from ansptr.runtimes.startup import uses_onednn
from ansptr.span.batches import SpanBatches
from ansptr.span.tensors import SpanTensors
from ansptr.span.training import SpanTrainer
from ansptr.stages.configure import plan_run
from ansptr.store.builtin import SAMPLE_TEST
from ansptr.training import sweep
from ansptr.training.batches import Compiled, Split
from ansptr.training.checkpoint import Checkpoint
from ansptr.training.graph import build_graph
from ansptr.training.step import Stepper
from ansptr.training.strategy import Strategy

SMALL = ("--model", "match-lstm-paper", "--hidden", "6", "--batch-size", "30")


def history(model):
    return [json.loads(line) for line in (model / "history.jsonl").read_text().splitlines()]


def test_an_interrupted_run_ends_as_an_undisturbed_one(ansptr, tensors, tmp_path):
    arguments = ["train", str(tensors), "stopped", *SMALL, "--epochs", "14"]
    command = [sys.executable, "-m", "ansptr", *arguments]
    same_kernels = {"TF_ENABLE_ONEDNN_OPTS": str(int(uses_onednn()))}  # as this process, which resumes it
    with subprocess.Popen(
        command, cwd=tmp_path, env=with_package() | same_kernels, stderr=subprocess.PIPE, text=True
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
    assert "is already trained" in ansptr(*arguments).err

    assert (tmp_path / "stopped/history.png").read_bytes().startswith(b"\x89PNG")
    sent = EventAccumulator(str(tmp_path / "stopped.logs")).Reload().Tensors("validation/f1")
    assert [event.step for event in sent] == [entry["step"] for entry in history(tmp_path / "stopped")]


def test_a_signal_cuts_a_validation_short_and_the_run_resumes_with_its_own_kernels(
    tensors, tmp_path, monkeypatch, request
):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    def slow_validation(*_):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(60)

    monkeypatch.setattr(SpanTrainer, "validate", slow_validation)
    with pytest.raises(KeyboardInterrupt):
        train(tensors, tmp_path / "m", model="match-lstm-paper", hidden=2, epochs=1)
    state = Checkpoint.of(tmp_path / "m").state()
    assert (state.history, state.onednn) == ([], uses_onednn())

    # The kernels that this CPU does not get by default stand for those of another machine.
    with np.load(path := tmp_path / "m.checkpoint.npz") as stored:
        arrays = dict(stored)
    header = json.loads(arrays["header"].item())
    header["state"]["onednn"] = not state.onednn
    np.savez(path, **arrays | {"header": json.dumps(header)})
    with pytest.raises(InputError, match="began with other kernels"):
        train(tensors, tmp_path / "m", model="match-lstm-paper", hidden=2, epochs=1)
    program = f"""
import ansptr, ansptr.runtimes.startup
ansptr.train({str(tensors)!r}, "m", model="match-lstm-paper", hidden=2, epochs=1)
print(ansptr.runtimes.startup.uses_onednn())
"""
    outcome = python("-c", program, cwd=tmp_path, env=with_package())
    assert outcome.out.strip() == str(not state.onednn), outcome.err
    assert history(tmp_path / "m")[0]["step"] == state.step


def test_minutes_end_the_run(ansptr, tensors, tmp_path):
    began = time.monotonic()
    assert ansptr("train", tensors, "timed", *SMALL, "--minutes", 0.05).code == 0
    assert 3 <= history(tmp_path / "timed")[-1]["seconds"] <= time.monotonic() - began


def test_a_diverging_run_is_stopped(ansptr, tensors, tmp_path):
    outcome = ansptr("train", tensors, "wild", *SMALL, "--learning-rate", 1e38, "--epochs", 50)
    assert "the loss is not a number" in outcome.error
    assert not (tmp_path / "wild").exists()


def test_killed_runs_end_with_the_same_answers(tensors, tmp_path):
    arguments = (tensors, SAMPLE_TEST, "--kills", 2, "--runs", 1, *SMALL, "--epochs", 2)
    outcome = python(ROOT / "benchmarks/kills.py", *arguments, cwd=tmp_path, env=with_package())
    assert outcome.code == 0, outcome.err
    assert "SIGKILL during checkpoint" in outcome.out
    assert "SIGKILL during export, leaving .run1.draft" in outcome.out
    assert "the same answers" in outcome.out


def test_a_sweep_resumes_and_keeps_the_best(ansptr, tensors, tmp_path, monkeypatch):
    tokens = tensors.with_name("tokens")
    assert ansptr("midprocess", tokens, "seen", "--valid", tokens).code == 0  # so that learning shows at once
    arguments = ("train", "seen", "best", *SMALL, "--epochs", 3, "--learning-rate", "1e-9,0.03,1e38")

    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(sweep, "keep_best", full_disk)
        first = ansptr(*arguments[:-1], "1e-9,0.03")
    assert "No space left" in first.error
    outcome = ansptr(*arguments)
    assert outcome.err.count("is already trained") == 2
    assert "diverged" in outcome.err
    manifest = json.loads((tmp_path / "best/manifest.json").read_text())
    scores = [trial["validation"].get("f1", -1) for trial in manifest["sweep"]]
    assert outcome.json["f1"] == max(scores) > min(scores[:2])
    assert manifest["settings"]["learning_rate"] == manifest["sweep"][0]["settings"]["learning_rate"]
    assert Reader.load(tmp_path / "best").answer("Who?", "Ann did.")
    assert "Training" not in ansptr(*arguments).err


def first_step(tensors, tmp_path, model, variants):
    """The loss and the optimiser's state after one step, for each (shards, compiled, precision)."""
    tensors = SpanTensors.load(tensors)
    plan = plan_run(tensors, tmp_path, model, None, {"hidden": 6, "dropout": 0.0, "optimizer": "adamax"})
    batches = SpanBatches(tensors, plan.recipe, plan.model.has_null)
    draw = next(draw for draw in batches.epoch(0) if len(draw.rows) < plan.recipe.batch_size)
    model = build_graph(plan.model)
    start = model.get_weights()
    for shards, compiled, precision in variants:
        model.set_weights(start)
        stepper = Stepper(
            model, replace(plan.recipe, precision=precision), Strategy(), compiled is Compiled.WHOLE
        )
        loss = stepper(batches.build(draw, 0, Split(shards, range(shards)), 1, compiled), 0.01, compiled)
        yield np.array([loss, *np.concatenate([v.numpy().ravel() for v in stepper.optimizer.variables[2:]])])


def test_xla_and_sharding_take_the_same_step_as_the_plain_graph(tensors, tmp_path):
    variants = [(1, Compiled.NOTHING, None), (1, Compiled.PARTS, None), (2, Compiled.WHOLE, None)]
    plain, *others = first_step(tensors, tmp_path, "match-lstm-paper", variants)
    for compiled in others:
        np.testing.assert_allclose(plain, compiled, rtol=1e-3, atol=1e-6)


def test_the_longer_a_run_the_more_of_its_steps_is_compiled(tensors, tmp_path):
    tensors = SpanTensors.load(tensors)
    batches = SpanBatches(tensors, plan_run(tensors, tmp_path, None, None, {"batch_size": 8}).recipe, True)
    draw = max(batches.epoch(0), key=lambda draw: len(draw.rows))
    assert [batches.worth_compiling(draw, 1, steps) for steps in (30, 400, 100_000)] == [*Compiled]
    assert batches.worth_compiling(draw._replace(rows=draw.rows[:1]), 1, 100_000) is Compiled.NOTHING


@pytest.mark.parametrize("model", ["match-lstm-paper", "fast-match"])
def test_mixed_precision_takes_nearly_the_same_step(tensors, tmp_path, model):
    exact, mixed = first_step(
        tensors, tmp_path, model, [(1, Compiled.NOTHING, p) for p in ("float32", "mixed")]
    )
    assert mixed[0] == pytest.approx(exact[0], rel=0.02)
    assert 0 < np.linalg.norm(mixed[1:] - exact[1:]) < 0.1 * np.linalg.norm(exact[1:])
