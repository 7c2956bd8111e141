"""What each released format wrote still opens. tests/fixtures/make.py made the fixtures."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import python, with_package

from ansptr.choice.story import WEIGHTS
from ansptr.store.upgrade import FORMAT_VERSION, upgrade_manifest

TINY = ("--hidden", 2, "--batch-size", 2)


@pytest.fixture
def stored(request, ansptr, tmp_path, monkeypatch):
    version, task = request.param
    shutil.unpack_archive(Path(__file__).parent / "fixtures" / f"format-{version}.zip", tmp_path)
    monkeypatch.chdir(tmp_path / task)
    assert json.loads(Path("model/manifest.json").read_text())["format"] == version


SPANS = [(version, "span") for version in range(1, FORMAT_VERSION + 1)]
CHOICES = [(version, "choice") for version in range(2, FORMAT_VERSION + 1)]


@pytest.mark.parametrize("stored", SPANS + CHOICES, indirect=True, ids=str)
def test_a_model_answers_as_it_did_and_stage_files_go_on(stored, ansptr):
    assert ansptr("predict", "questions.json", "now.json", "--model", "model").code == 0
    assert Path("now.json").read_text() == Path("predictions.json").read_text()
    then, now = (json.loads(Path(f"{name}.details.json").read_text()) for name in ("predictions", "now"))
    assert then
    assert now == {key: pytest.approx(value, abs=1e-5) for key, value in then.items()}
    counts = json.loads(Path("tensors/manifest.json").read_text())["counts"]
    assert ansptr("midprocess", "tokens", "again", "--init", "model").json == counts


@pytest.mark.parametrize("stored", CHOICES, indirect=True, ids=str)
def test_choice_tensors_are_read(stored, ansptr):
    assert ansptr("train", "tensors", "baseline", "--model", "sliding-window").json["accuracy"] == 100


@pytest.mark.parametrize("stored", [(2, "span"), *CHOICES], indirect=True, ids=str)
def test_the_command_that_made_a_model_still_knows_it(stored, ansptr):
    manifest = json.loads(Path("model/manifest.json").read_text())
    outcome = ansptr(
        "train", "tensors", "model", "--model", manifest["architecture"]["name"], *TINY, "--epochs", 2
    )
    assert "is already trained" in outcome.err
    assert outcome.json == manifest["validation"]


@pytest.mark.parametrize("stored", [(2, "span")], indirect=True, ids=str)
def test_run_goes_on_with_the_tensors_that_it_began_with(stored, ansptr):
    """Made anew, they would list other words."""
    shutil.copytree("tensors", "model.work/tensors")
    options = ("--vectors", "vectors.txt", "--model", "fast-match", *TINY, "--epochs", 2)
    outcome = ansptr("run", "questions.json", "--out", "model", *options)
    assert "is already trained" in outcome.err
    assert outcome.code == 0


@pytest.mark.parametrize("stored", SPANS, indirect=True, ids=str)
def test_the_same_command_finishes_a_checkpoint(stored, ansptr):
    command = ("train", "tensors", "stopped", "--model", "fast-match", *TINY, "--epochs", 30)
    # From format 3 on, a run takes the kernels that it began with, which only a new process can choose.
    is_new = json.loads(Path("model/manifest.json").read_text())["format"] >= 3
    outcome = python("-m", "ansptr", *command, cwd=".", env=with_package()) if is_new else ansptr(*command)
    assert "Resuming from step" in outcome.err
    assert outcome.json.keys() == {"exact_match", "f1"}


def test_a_story_model_gives_no_weight_to_a_sign_that_came_after_it():
    stored = {"ansptr": "model", "format": 3, "architecture": {"name": "cross-encoder"}}
    upgraded = upgrade_manifest(stored | {"story_weights": [1.0] * 37 + [0.45]}, Path())["story_weights"]
    assert upgraded == [1.0] * (len(WEIGHTS) - 2) + [0.0, 0.45]
