"""The ONNX graphs: they answer as the SavedModel does, without TensorFlow, wherever a program puts them."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from conftest import python, python_without_extras, with_package

from ansptr import InputError, Ranker, Reader
from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.formats.read import read_dataset
from ansptr.runtimes.onnx import ONNX_GRAPH, RANKER_GRAPH, OnnxNetwork
from ansptr.runtimes.saved_model import restore
from ansptr.span.models.fast_match import FastMatch
from ansptr.store.builtin import COMPACT, SAMPLE_TEST, STARTER
from ansptr.text.tokens import tokenize
from ansptr.training.export import export, serving_function
from ansptr.training.graph import build_graph
from ansptr.vocabulary.features import pad
from ansptr.vocabulary.stored import load_vocabulary

QUESTION = "When was the tower completed?"
FACT = "The Eiffel Tower was completed in 1889."
ASIDE = "Bees keep their honey in wax cells."
PAIRS = [
    (QUESTION, FACT),
    ("Why?", "So"),
    *((e.question, e.context) for e in read_dataset(SAMPLE_TEST).examples[:6]),
]


@pytest.fixture(scope="module")
def reranker():
    return CrossEncoder.load()


def padded_inputs():
    tokens = tokenize(text for pair in PAIRS for text in pair)
    questions, passages = (pad([tokens.ids_of(2 * i + side) for i in range(len(PAIRS))]) for side in (0, 1))
    return load_vocabulary(STARTER).featurizer(tokens.words)(passages, questions)


def assert_same_outputs(folder, other):
    inputs = padded_inputs()
    found, expected = OnnxNetwork(folder / ONNX_GRAPH)(inputs), other(inputs)
    assert found.keys() == expected.keys()
    for name in found:
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-5, atol=1e-4)


def test_the_starters_graph_is_its_saved_model():
    assert_same_outputs(STARTER, restore(STARTER))


def test_export_gives_fast_match_a_graph(tmp_path):
    graph = build_graph(FastMatch(hidden=6, learned_words=50, vector_dimension=192))
    for weight in graph.weights:  # some start as zeros
        weight.assign(np.random.default_rng(0).normal(0, 0.2, weight.shape))
    export(graph, read := serving_function(graph), tmp_path)
    assert_same_outputs(tmp_path, read)


def test_an_int8_answer_does_not_depend_on_its_batch(transformer):
    reader = Reader.load(transformer)
    assert reader.answer_batch(PAIRS, 3) == [reader.answer(*pair, 3) for pair in PAIRS]


def test_int8_kernels_cannot_overflow_without_vnni(transformer):
    for path in (transformer / ONNX_GRAPH, COMPACT / ONNX_GRAPH, COMPACT / RANKER_GRAPH):
        graph = onnx.load(path).graph
        names = {node.input[1] for node in graph.node if node.op_type == "DynamicQuantizeMatMul"}
        kernels = [onnx.numpy_helper.to_array(each) for each in graph.initializer if each.name in names]
        assert 2 * 255 * max(np.abs(kernel.astype(int)).max() for kernel in kernels) < 2**15


def test_the_reranker_scores_as_its_original_does(reranker):
    question = "How many people live in Berlin?"
    passages = (
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    )
    # The example and the logits on the original's model card.
    np.testing.assert_allclose(reranker.score((question, p) for p in passages), [8.607, -4.320], atol=0.4)
    assert Ranker.load().rank(QUESTION, [ASIDE, FACT, "It is tall."])[0].text == FACT


def test_a_score_depends_on_neither_the_other_pairs_nor_other_threads(reranker):
    with ThreadPoolExecutor(8) as pool:
        alone = np.concatenate(list(pool.map(reranker.score, ([pair] for pair in PAIRS))))
    assert reranker.score(PAIRS * 2).tolist() == alone.tolist() * 2
    assert reranker.score([]).shape == (0,)


def test_the_reranker_reads_the_start_of_what_does_not_fit(reranker):
    long, longer = (f"{FACT} {f'{ASIDE} ' * times}" for times in (80, 80_000))
    scores = reranker.score([(QUESTION, long), (QUESTION, longer), ("why " * 2000, "x" * 200_000), ("", "")])
    assert scores[0] == scores[1] > 0
    assert np.isfinite(scores).all()


def test_a_reader_is_not_a_cross_encoder():
    with pytest.raises(InputError, match="is a fast-match model; expected a cross-encoder"):
        CrossEncoder.load("starter")


def test_a_damaged_graph_is_named(tmp_path):
    graph = shutil.copytree(STARTER, tmp_path / "model") / ONNX_GRAPH
    graph.write_bytes(b"\xff" * graph.stat().st_size)
    with pytest.raises(InputError, match=r"model\.onnx: the ONNX graph is damaged"):
        Reader.load(graph.parent)


FORKING = f"""
import os, signal, sys, warnings
from ansptr import Ranker, Reader
before = dict(os.environ)
reader, ranker = Reader.load(sys.argv[1]), Ranker.load()
def check():
    assert reader.answer({QUESTION!r}, {ASIDE!r} * 200 + " " + {FACT!r})[0].text == "1889"
    assert ranker.rank({QUESTION!r}, [{ASIDE!r}, {FACT!r}])[0].position == 1
check()
assert "tensorflow" not in sys.modules and os.environ == before
# Python warns of a fork beside any thread, though OpenBLAS and tokenizers prepare theirs for it.
warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
if os.fork():
    sys.exit(os.wait()[1] != 0)
signal.alarm(120)
check()
"""


def test_models_answer_after_a_fork_with_no_tensorflow_and_no_telemetry(tmp_path):
    folder = shutil.copytree(STARTER, tmp_path / "my [old] model")
    (home := tmp_path / "home").mkdir()
    hidden = ("XDG_", "ORT_", "CI", "GITHUB_")  # ONNX Runtime keeps quiet where it sees a test server
    environment = {key: value for key, value in with_package().items() if not key.startswith(hidden)}
    outcome = python("-c", FORKING, folder, cwd=tmp_path, env=environment | {"HOME": str(home)})
    assert outcome == (0, "", "")
    assert not list(home.iterdir())  # telemetry would keep a device's id and its events there


@pytest.mark.parametrize(
    ("model", "row", "expected"),
    [
        ("compact", {"context": FACT}, "1889"),
        ("compact", {"candidates": [ASIDE, FACT]}, [1, 0]),
    ],
)
def test_a_bundle_needs_no_tensorflow(ansptr, tmp_path, model, row, expected):
    assert ansptr("bundle", model, "upload").code == 0
    needs = (tmp_path / "upload/requirements.txt").read_text()
    assert "onnxruntime==" in needs
    assert "tensorflow" not in needs
    (tmp_path / "in.jsonl").write_text(json.dumps({"id": "q", "question": QUESTION} | row))
    outcome = python_without_extras(tmp_path / "upload", "in.jsonl", "out.json", cwd=tmp_path)
    assert outcome.code == 0, outcome.err
    assert json.loads((tmp_path / "out.json").read_text()) == {"q": expected}
