"""The five scripts, run as users run them, and the model that they leave."""

import json
import re
import shutil

import pytest
import tensorflow as tf
from conftest import ROOT, python, python_without_extras, write_squad
from tensorflow.core.protobuf import saved_model_pb2

from ansptr.formats.read import read_dataset
from ansptr.store.builtin import SAMPLE_TEST, SAMPLE_TRAIN
from ansptr.text.tokens import tokenize
from ansptr.vocabulary.features import featurize, pad
from ansptr.vocabulary.stored import load_vocabulary


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A folder in which the scripts have run with no arguments."""
    folder = tmp_path_factory.mktemp("sample")
    for script in ("preprocess", "midprocess", "train", "predict"):
        outcome = python(ROOT / f"{script}.py", cwd=folder)
        assert outcome.code == 0, outcome.err
        (folder / f"{script}.log").write_text(outcome.err)
    return folder


def test_every_question_gets_a_slice_of_its_context(sample):
    predictions = json.loads((sample / "data/generated/predictions.json").read_text())
    examples = read_dataset(SAMPLE_TEST).examples
    assert list(predictions) == [example.id for example in examples]
    assert all(predictions[e.id] and predictions[e.id] in e.context for e in examples)
    assert "saved_models/sample" in (sample / "predict.log").read_text()


def test_training_learns_and_says_where(sample):
    history = [json.loads(line) for line in (sample / "saved_models/sample/history.jsonl").open()]
    manifest = json.loads((sample / "saved_models/sample/manifest.json").read_text())
    assert history[-1]["loss"] < 0.8 * history[0]["loss"]
    assert manifest["validation"]["f1"] == max(entry["f1"] for entry in history)
    assert any(device in (sample / "train.log").read_text() for device in ("on the CPU", "GPU:0"))


def test_a_log_says_how_far_training_is_and_why_there_is_no_gpu(sample):
    log = (sample / "train.log").read_text()
    shown = [
        int(percent) for percent in re.findall(r"^Training: (\d+)% done, [\d:]+ left$", log, re.MULTILINE)
    ]
    assert shown == sorted(shown)
    assert shown[0] < 50 < shown[-1]
    assert re.search(r"no GPU, as \w+|GPU:0", log)


FORKED = """
import multiprocessing, sys, ansptr
reader = ansptr.Reader.load(sys.argv[1])
reader.answer("Who?", "Ann did.")
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.apply_async(reader.answer, ("Who?", "Ann did.")).get(60)
"""


def test_a_saved_model_refuses_at_once_in_a_forked_child(sample):
    outcome = python("-c", FORKED, sample / "saved_models/sample", cwd=ROOT)
    assert "InputError: TensorFlow was started before this process was forked" in outcome.err.splitlines()[-1]


def test_the_signature_takes_any_size_and_holds_no_gpu_op(sample):
    folder = sample / "saved_models/sample"
    serve = tf.saved_model.load(folder).signatures["serving_default"]
    tokens = tokenize(["Who?", "word " * 500])
    table = load_vocabulary(folder).describe(tokens.words)
    outputs = serve(**featurize(table, pad([tokens.ids_of(1)] * 3), pad([tokens.ids_of(0)] * 3)))
    shapes = {name: tuple(value.shape) for name, value in outputs.items()}
    assert shapes == {"start_logits": (3, 500), "end_logits": (3, 500), "attention": (3, 500, 2)}
    [graph] = saved_model_pb2.SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs
    nodes = [node for function in graph.graph_def.library.function for node in function.node_def]
    assert nodes
    assert not [node for node in nodes if "cudnn" in node.op.lower() or "GPU" in node.device]


def test_a_bundle_answers_alone_and_alike(sample, ansptr, tmp_path):
    assert ansptr("bundle", sample / "saved_models/sample", "upload").code == 0
    assert "ansptr" not in (tmp_path / "upload/requirements.txt").read_text()
    assert not list(tmp_path.glob("upload/ansptr/**/[mt][or][da]*"))  # models, training
    outcome = python_without_extras(tmp_path / "upload", SAMPLE_TEST, "out.json", cwd=tmp_path)
    assert outcome.code == 0, outcome.err
    assert (tmp_path / "out.json").read_text() == (sample / "data/generated/predictions.json").read_text()


def test_model_prints_a_summary(ansptr):
    assert "match-lstm-paper: 978,001 weights" in ansptr("model", "match-lstm-paper").out


def test_help_does_not_import_tensorflow():
    outcome = python("-X", "importtime", "-m", "ansptr", "train", "--help", cwd=ROOT)
    assert "--minutes" in outcome.out
    assert "tensorflow" not in outcome.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("preprocess missing.json tokens", "missing.json: No such file"),
        ("preprocess cut.json tokens", "cut.json: not valid JSON, or cut off"),
        ("preprocess train.json cut.json", "cut.json: exists and is not a tokens folder"),
        ("preprocess train.json model", "model: exists and is not a tokens folder"),
        ("preprocess train.json noted", "notes.txt: would be lost"),
        ("midprocess train.json tensors", "train.json: is a file; expected a tokens folder"),
        ("midprocess tokens tensors --vectors glove.txt", "glove.txt: No such file"),
        ("midprocess tokens tensors --vectors train.json", "train.json: not a GloVe file"),
        ("train tokens new", "tokens: is a tokens folder; expected a tensors folder"),
        ("train tensors new --dropout 0,5", "below 1, not 5"),
        ("train tensors new --model qa-lstm", "is for choice questions"),
        ("train tensors model --epochs 3", "model: holds a finished model"),
        ("train tensors tokens --overwrite", "tokens: exists and is not a model folder"),
        ("train tensors new --init starter", "rerun midprocess with --init"),
        ("train tensors new --init model --hidden 9", "its hidden is 64, not 9"),
        ("train tensors --model fast-match new --no-bidirectional", "is for match-lstm, not fast-match"),
        ("train tensors new --epochs 0", "must be at least 1"),
        ("run train.json --out model", "model: holds a finished model"),
        ("run train.json --test cut.json", "cut.json: not valid JSON"),
        ("predict train.json out.json --model tensors", "expected a model folder"),
        ("predict train.json out.json --model cut-model", "saved_model.pb: cut off"),
        ("predict train.json train.json", "would replace the input train.json"),
        ("evaluate train.json train.json", "train.json: expected {question id: answer}"),
        ("evaluate train.json predictions.json", "has none of the question ids"),
        ("bundle tokens upload", "expected a model folder"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(sample, ansptr, tmp_path, command, message):
    shutil.copytree(sample / "data/generated", tmp_path, dirs_exist_ok=True)
    shutil.copytree(tmp_path / "tokens", tmp_path / "noted")
    (tmp_path / "noted/notes.txt").write_text("mine")
    for name in ("model", "cut-model"):
        shutil.copytree(sample / "saved_models/sample", tmp_path / name)
    (tmp_path / "cut-model/saved_model.pb").write_bytes(b"\x08")
    shutil.copy(SAMPLE_TRAIN, tmp_path / "train.json")
    (tmp_path / "cut.json").write_bytes(SAMPLE_TRAIN.read_bytes()[:900])

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = contents()
    outcome = ansptr(*command.split())
    assert message in outcome.error
    assert len(outcome.err.strip().splitlines()) == 1
    assert contents() == before


def test_squad_2_trains_and_predicts_with_abstention(ansptr, tmp_path, glove):
    def rows(things):
        for thing in things:
            context = f"The {thing} is green."
            yield f"{thing}-yes", f"What colour is the {thing}?", context, "green"
            yield f"{thing}-no", "What colour is the moon?", context, None

    train = write_squad(tmp_path / "train.json", rows(f"box{i}" for i in range(30)), "v2.0")
    test = write_squad(tmp_path / "test.json", rows(["cup", "pen"]), "v2.0")
    settings = (
        "--hidden",
        8,
        "--batch-size",
        8,
        "--epochs",
        8,
        "--learning-rate",
        0.02,
        "--no-bidirectional",
    )
    scores = ansptr("run", train, "--test", test, "--vectors", glove, "--out", "m", *settings).json
    assert (scores["HasAns_exact"], scores["NoAns_exact"]) == (100, 100)
    assert ansptr("predict", test, "forced.json", "--model", "m", "--no-abstain").code == 0
    assert all(json.loads((tmp_path / "forced.json").read_text()).values())


def test_run_fine_tunes_compact_and_can_be_run_again(sample, ansptr, tmp_path):
    shutil.copytree(sample / "saved_models", tmp_path / "saved_models")  # as an earlier run left it
    outcome = ansptr("run", "--epochs", 1, "--valid", SAMPLE_TRAIN)  # on which one epoch's learning shows
    assert outcome.json["f1"] > 70
    before, after = map(float, re.findall(r"F1 ([\d.]+\d)", re.search("Validation before.*", outcome.err)[0]))
    assert 70 < before < after
    assert "fine-tuning compact" in outcome.err
    assert re.search(r"Test before fine-tuning: EM .*\. After: EM", outcome.err)
    assert f"Test scores, on {len(read_dataset(SAMPLE_TEST).examples)} questions" in outcome.err
