"""The stages as Python functions, and what a run makes of its options."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from conftest import python, with_package

import ansptr as api
from ansptr import InputError, Reader
from ansptr.choice.tensors import ChoiceTensors
from ansptr.span.models import MODELS
from ansptr.span.models.base import SpanModel
from ansptr.span.tensors import SpanTensors
from ansptr.stages.configure import plan_run
from ansptr.store.builtin import SAMPLE_TEST, SAMPLE_TRAIN, STARTER
from ansptr.store.outputs import only_writer
from ansptr.training.checkpoint import RunState

FROM_PYTHON = """
import json, os, sys, pandas, ansptr
environment = dict(os.environ)
train, test = (pandas.read_csv(path) for path in sys.argv[1:])
scores = ansptr.run(train, test=test, out="mine", init="starter", epochs=1)
predictions = ansptr.predict(test.to_dict("records"), model="mine")
assert ansptr.evaluate(test, predictions) == ansptr.evaluate(test, "mine.work/predictions.json") == scores
assert scores["f1"] > 70
assert dict(os.environ) == environment, set(os.environ.items()) ^ set(environment.items())
"""


def test_python_trains_on_rows_in_silence_and_leaves_the_environment_alone(tmp_path):
    files = (path.with_suffix(".csv") for path in (SAMPLE_TRAIN, SAMPLE_TEST))
    plain = {name: value for name, value in with_package().items() if not name.startswith(("TF", "KERAS"))}
    outcome = python("-c", FROM_PYTHON, *files, cwd=tmp_path, env=plain)
    assert (outcome.code, outcome.out) == (0, ""), outcome.err
    assert all("Fine-tuning did not beat" in line for line in outcome.err.splitlines())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.preprocess("missing.json", "tokens"), "missing.json: No such file"),
        (lambda: api.run(SAMPLE_TRAIN, out="m", epoch=2), "there is no setting 'epoch'"),
        (lambda: api.run(SAMPLE_TRAIN, out="m", epochs=1.5), "--epochs must be at least 1, as an int"),
        (lambda: api.run(SAMPLE_TRAIN, out="m", model="starter"), "--init takes a trained model"),
        (lambda: api.run([{"question": "Who?", "context": "Ann.", "answer": "Ann"}]), "with out="),
        (lambda: api.predict(pd.DataFrame({"text": ["Ann."]})), "question"),
        (lambda: api.evaluate(SAMPLE_TEST, {"other": "Ann"}), "none of the question ids"),
    ],
)
def test_a_mistake_raises_input_error(tmp_path, monkeypatch, call, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        call()
    assert not list(tmp_path.iterdir())


@dataclass(frozen=True, kw_only=True)
class Linear(SpanModel):
    name = "linear"

    def define(self, graph):
        from keras import layers

        from ansptr.layers.ops import mask_bias

        point = graph.add(layers.Dense(2, name="point"))

        def forward(inputs, drop):
            logits = point(inputs["passage_features"]) + mask_bias(inputs["passage_mask"])[..., None]
            return {"start_logits": logits[..., 0], "end_logits": logits[..., 1]}

        return forward


def test_a_new_model_is_one_class_and_one_line(ansptr, monkeypatch):
    """Its answers are parts of dates, which a model that was taught so does not widen."""
    monkeypatch.setitem(MODELS, Linear.name, Linear)
    rows = [
        {"question": "When?", "context": f"It opened on {n}-03-12, they say.", "answer": n}
        for n in range(1900, 1940)
    ]
    Path("rows.json").write_text(json.dumps(rows))
    settings = ("--model", "linear", "--optimizer", "adam", "--learning-rate", 0.3, "--epochs", 30)
    assert ansptr("run", "rows.json", "--out", "m", *settings).json["exact_match"] == 100
    assert Reader.load("m").answer("When?", "We moved there on 2011-05-01 and stayed.")[0].text == "2011"


def test_train_takes_its_init_from_the_tensors(tmp_path):
    api.preprocess(SAMPLE_TEST, tmp_path / "tokens")
    api.midprocess(tmp_path / "tokens", tmp_path / "tensors", init="starter")
    tensors = SpanTensors.load(tmp_path / "tensors")
    implied, named = (plan_run(tensors, tmp_path / "m", None, init, {}) for init in (None, "starter"))
    assert (implied, implied.origin) == (named, "fine-tuning the starter")
    assert plan_run(tensors, tmp_path / "m", "match-lstm", None, {}).origin == "from scratch"


@pytest.fixture
def choice_tensors(tmp_path):
    rows = [{"question": f"Pick {n}", "options": ["good", "bad"], "answer": "good"} for n in range(20)]
    api.preprocess(rows, tmp_path / "tokens")
    api.midprocess(tmp_path / "tokens", tmp_path / "tensors")
    return ChoiceTensors.load(tmp_path / "tensors")


@pytest.mark.parametrize(
    ("model", "init", "settings"),
    [
        (None, None, {"hidden": 64}),
        (None, None, {"self_attention": True}),
        ("fast-choice", None, {"learning_rate": 0.0003, "batch_size": 16}),
        (None, "starter", {}),
    ],
)
def test_naming_a_default_changes_nothing(choice_tensors, tmp_path, model, init, settings):
    default = plan_run(choice_tensors, tmp_path / "m", "fast-choice", None, {})
    assert default.init == STARTER
    assert plan_run(choice_tensors, tmp_path / "m", model, init, settings) == default
    assert plan_run(choice_tensors, tmp_path / "m", None, None, {"hidden": 8}).init is None


@pytest.mark.parametrize(
    ("model", "init", "settings"),
    [("cross-encoder", None, {}), (None, "compact", {}), (None, None, {"batch_size": 8})],
)
def test_the_default_for_choice_questions_is_compacts_cross_encoder(
    choice_tensors, tmp_path, model, init, settings
):
    default = plan_run(choice_tensors, tmp_path / "m", None, None, {})
    assert (default.model.name, default.origin) == ("cross-encoder", "fine-tuning compact")
    assert plan_run(choice_tensors, tmp_path / "m", model, init, settings) == default


def test_a_run_that_began_as_fast_choice_goes_on_as_it(choice_tensors, tmp_path):
    begun = plan_run(choice_tensors, tmp_path / "m", "fast-choice", None, {})
    begun.checkpoint.save(RunState(), [], [])
    assert plan_run(choice_tensors, tmp_path / "m", None, None, {}) == begun
    assert (
        plan_run(choice_tensors, tmp_path / "m", None, None, {}, restart=True).model.name == "cross-encoder"
    )


def test_a_qa_lstm_run_of_format_2_goes_on_with_the_defaults_that_it_began_with(
    choice_tensors, tmp_path, monkeypatch
):
    settings = {"optimizer": "adam", "learning_rate": 0.002, "epochs": 10, "dropout": 0.3}
    begun = plan_run(choice_tensors, tmp_path / "m", "qa-lstm", None, settings)
    monkeypatch.setattr("ansptr.training.checkpoint.FORMAT_VERSION", 2)
    begun.checkpoint.save(RunState(), [], [])
    assert plan_run(choice_tensors, tmp_path / "m", "qa-lstm", None, {}) == begun


@pytest.mark.parametrize("restart", [False, True])
def test_a_stale_checkpoint_does_not_change_the_architecture(tensors, tmp_path, restart):
    def plan(**settings):
        return plan_run(SpanTensors.load(tensors), tmp_path / "m", "fast-match", None, settings, restart)

    plan(self_attention=False).checkpoint.save(RunState(), [], [])
    assert plan().model.self_attention
    with pytest.raises(InputError, match="self_attention was False, not True"):
        plan().checkpoint.state()


def test_a_refused_run_leaves_the_work_of_another_alone(ansptr, tmp_path):
    for name in ("first", "second"):
        rows = [{"question": f"{name} {n}", "options": ["good", "bad"], "answer": "good"} for n in range(20)]
        Path(f"{name}.json").write_text(json.dumps(rows))
    outcome = ansptr("run", "first.json", "--model", "bm25", "--out", "m")
    assert "Validation scores, on 2 questions" in outcome.err
    before = {path: path.read_bytes() for path in Path("m.work").rglob("*") if path.is_file()}
    second = ("run", "second.json", "--model", "bm25", "--out", "m")
    with only_writer(Path("m"), "training"):
        assert "another process is training" in ansptr(*second, "--overwrite").error
    assert "holds a finished model" in ansptr(*second).error
    assert {path: path.read_bytes() for path in Path("m.work").rglob("*") if path.is_file()} == before
    assert "is already trained" in ansptr("run", "first.json", "--model", "bm25", "--out", "m").err


def test_questions_of_several_files_are_validated_apart(tmp_path):
    def write(name, order):
        rows = [
            {"question": f"Where is {name} {n}?", "options": [f"{name} {n} is in", "no"][::order]}
            for n in range(9)
        ]
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps([row | {"answer": row["options"][::order][0]} for row in rows]))
        return path

    api.preprocess([write("ant", 1), write("bee", -1)], tokens := tmp_path / "tokens")
    api.midprocess(tokens, tmp_path / "tensors", valid=tokens)
    assert api.train(tmp_path / "tensors", tmp_path / "m", model="bm25")["accuracy"] == 100


def test_a_long_ranking_is_scored_whole(tmp_path):
    options = [*(f"red fox {n}" for n in range(199)), "a fox", *(f"hen {n}" for n in range(1800))]
    rows = [{"question": "red fox", "options": options, "answer": "a fox"}]
    predictions = api.predict(rows, tmp_path / "out.json", model="bm25")
    assert sorted(predictions["1"]) == list(range(2000))
    assert api.evaluate(rows, tmp_path / "out.json")["map"] == pytest.approx(1 / 200)
    assert predictions.rows[0]["answer"].startswith("red fox")


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="reads /proc")
def test_sigterm_leaves_no_worker_and_no_draft(tmp_path):
    rows = [
        {"question": "Who?", "context": f"Ann {n} " + "went home. " * 20_000, "answer": "Ann"}
        for n in range(100)
    ]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    command = [sys.executable, "-m", "ansptr", "run", "rows.json", "--out", "m"]
    with subprocess.Popen(command, cwd=tmp_path, env=with_package()) as run:
        children = []
        while len(children) < 3 and run.poll() is None:
            time.sleep(0.02)
            children = " ".join(
                f.read_text() for f in Path(f"/proc/{run.pid}/task").glob("*/children")
            ).split()
        run.send_signal(signal.SIGTERM)
    assert run.returncode == 128 + signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["rows.json"]
    deadline = time.monotonic() + 10
    while any(Path(f"/proc/{pid}/cwd").exists() for pid in children):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("role", "cause"), [("evaluator", "no use for the task 'evaluator'"), (None, "not a cluster")]
)
def test_only_a_chief_or_a_worker_trains(ansptr, tensors, monkeypatch, role, cause):
    task = {"task": {"type": role, "index": 0}} if role else {}
    monkeypatch.setenv("TF_CONFIG", json.dumps({"cluster": {"worker": ["127.0.0.1:1"]}} | task))
    assert cause in ansptr("train", tensors, "m").error
