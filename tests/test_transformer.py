"""Importing checkpoints, on tiny generated ones, and the cascade."""

import json
import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import HEADS, block_names, python_without_extras, write_checkpoint, write_squad
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from ansptr import InputError, Ranker, Reader
from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.runtimes.onnx import ONNX_GRAPH, OnnxNetwork
from ansptr.runtimes.saved_model import restore
from ansptr.span.cascade import Cascade, Thresholds
from ansptr.store import builtin
from ansptr.store.builtin import SAMPLE_TEST
from ansptr.vocabulary.features import pad
from ansptr.vocabulary.stored import load_vocabulary

QUESTION = "When was the tower completed?"
FACT = "The Eiffel Tower was completed in 1889."
ASIDE = "Bees keep their honey in wax cells. Most of them never leave the valley."
INT8_ERROR = 0.05  # in a logit


def reference_logits(weights, family, ids, segments, head=None):
    """transformers' encoder, written out for one unpadded row. `head` is a cross-encoder's."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def table(name, rows):
        return weights[f"{family}.embeddings.{name}_embeddings.weight"][rows]

    x = table("word", ids) + table("position", np.arange(len(ids)) + 2 * (family == "roberta"))
    if family != "distilbert":
        x = x + table("token_type", np.array(segments) * (family == "bert"))
    x = norm(x, f"{family}.embeddings.LayerNorm")
    for layer in range(2):
        q, k, v, merge, first_norm, widen, narrow, last_norm = block_names(family, layer)
        heads = zip(*(np.split(dense(x, name), HEADS, axis=1) for name in (q, k, v)), strict=True)
        found = []
        for query, key, value in heads:
            scores = np.exp(query @ key.T / math.sqrt(key.shape[1]))
            found.append(scores / scores.sum(1, keepdims=True) @ value)
        x = norm(x + dense(np.hstack(found), merge), first_norm)
        inner = dense(x, widen)
        x = norm(x + dense(inner * (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2, narrow), last_norm)
    if head:
        pooled = dense(x[0], head[0])
        return dense(np.maximum(pooled, 0) if family == "distilbert" else np.tanh(pooled), head[1])[0]
    return dense(x, "qa_outputs")


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta"])
def test_logits_follow_the_checkpoint(ansptr, tmp_path, family):
    checkpoint = write_checkpoint(tmp_path / "checkpoint", family)
    assert ansptr("import", checkpoint, "model").code == 0
    vocabulary = load_vocabulary(tmp_path / "model")
    pairs = [(QUESTION, FACT), ("Why?", ASIDE)]
    questions, contexts = (vocabulary.encode(texts, None) for texts in zip(*pairs, strict=True))
    inputs = vocabulary.featurizer([])(
        *(pad([side.ids_of(0), side.ids_of(1)]) for side in (contexts, questions))
    )
    outputs = restore(tmp_path / "model")(inputs)
    for name, rounded in OnnxNetwork(tmp_path / "model" / ONNX_GRAPH)(inputs).items():
        np.testing.assert_allclose(rounded, outputs[name], atol=INT8_ERROR)

    tokenizer = Tokenizer.from_file(str(tmp_path / "model/lexicon/tokenizer.json"))
    first, separator = map(
        tokenizer.token_to_id, ("<s>", "</s>") if family == "roberta" else ("[CLS]", "[SEP]")
    )
    for i, pair in enumerate(pairs):
        question, context = (tokenizer.encode(text, add_special_tokens=False).ids for text in pair)
        head = [first, *question, *[separator] * (2 if family == "roberta" else 1)]
        row, segments = [*head, *context, separator], [0] * len(head) + [1] * (len(context) + 1)
        expected = reference_logits(load_file(checkpoint / "model.safetensors"), family, row, segments)
        found = np.column_stack([outputs[name][i, : len(context)] for name in ("start_logits", "end_logits")])
        np.testing.assert_allclose(found, (expected - expected[0])[len(head) : -1], atol=1e-4)


@pytest.mark.parametrize(
    ("family", "head"),
    [
        ("bert", ("bert.pooler.dense", "classifier")),
        ("distilbert", ("pre_classifier", "classifier")),
        ("roberta", ("classifier.dense", "classifier.out_proj")),
    ],
)
def test_a_cross_encoder_follows_its_checkpoint_and_ranks(ansptr, tmp_path, family, head):
    checkpoint = write_checkpoint(tmp_path / "checkpoint", family)
    settings, weights = checkpoint / "config.json", load_file(checkpoint / "model.safetensors")
    config = {"architectures": ["AnyForSequenceClassification"], "id2label": {"0": "LABEL_0"}}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | config))
    random = np.random.default_rng(0)
    for name, units in zip(head, (8, 1), strict=True):
        weights[f"{name}.weight"], weights[f"{name}.bias"] = (
            random.normal(0, 0.5, shape).astype(np.float32) for shape in ((units, 8), units)
        )
    save_file(weights, checkpoint / "model.safetensors")
    assert "--cascade is for" in ansptr("import", checkpoint, "model", "--cascade").error
    assert ansptr("import", checkpoint, "model").code == 0

    encoder = CrossEncoder.load(tmp_path / "model")
    question, *texts = encoder.vocabulary.first_ids([QUESTION, FACT, ASIDE])
    rows = [encoder.vocabulary.rows([(question, text)]) for text in texts]
    expected = [reference_logits(weights, family, row["ids"][0], row["segments"][0], head) for row in rows]
    pairs = [(QUESTION, FACT), (QUESTION, ASIDE)]
    exact = replace(encoder, network=restore(tmp_path / "model"))
    np.testing.assert_allclose(exact.score(pairs), expected, atol=1e-4)
    ranked = sorted(Ranker.load(tmp_path / "model").rank(QUESTION, [FACT, ASIDE]), key=lambda r: r.position)
    np.testing.assert_allclose([each.score for each in ranked], expected, atol=INT8_ERROR)


@pytest.mark.parametrize(
    ("config", "drop", "message"),
    [
        ({"model_type": "albert"}, "", "'albert' is not supported"),
        ({"architectures": ["BertForMaskedLM"]}, "", "BertForMaskedLM has no span head"),
        ({"architectures": None}, "qa_outputs", "has no span head"),
        ({"architectures": ["BertForSequenceClassification"]}, "", "is a classifier with 2 labels"),
        ({"hidden_act": "relu"}, "", "its hidden_act is 'relu'"),
        ({"max_position_embeddings": 128}, "", "fewer than the 512 positions"),
        ({"num_hidden_layers": 3}, "", "lacks the weight bert.encoder.layer.2"),
    ],
)
def test_what_cannot_be_imported_is_refused_by_name(ansptr, tmp_path, config, drop, message):
    checkpoint = write_checkpoint(tmp_path / "checkpoint", "bert")
    settings, weights = checkpoint / "config.json", checkpoint / "model.safetensors"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | config))
    save_file({k: v for k, v in load_file(weights).items() if not (drop and k.startswith(drop))}, weights)
    assert message in ansptr("import", checkpoint, "model").error
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint"]
    assert (
        "`ansptr import` converts" in ansptr("predict", SAMPLE_TEST, "out.json", "--model", checkpoint).error
    )


def test_a_word_has_its_pieces_probability_and_a_shared_piece_counts_once(transformer):
    pieces, words = np.array([[0, 2], [2, 5], [5, 7]]), np.array([[0, 5], [5, 6], [6, 7]])  # he|llo|).
    found = np.exp(load_vocabulary(transformer).word_logits(np.log([[0.2, 0.3, 0.5]] * 2), pieces, words))
    np.testing.assert_allclose(found[0], [0.5, 0.5, 0], atol=0.01)


def test_a_marker_in_a_users_text_is_text(transformer):
    vocabulary = load_vocabulary(transformer)
    assert vocabulary.closing[0] + 1 not in vocabulary.encode(["a </s> b"], None).ids


class Recorder:
    def __init__(self, source):
        self.source, self.decoding, self.read = source, source.decoding, []

    def logits(self, asked, abstain):
        self.read += [asked.texts[context] for _, context in asked.pairs]
        return self.source.logits(asked, abstain)


def test_the_cascade_shows_the_transformer_little_or_nothing(starter, transformer):
    slow = Recorder(Reader.load(transformer).source)
    context = f"{ASIDE * 200}\r\n\r\n{FACT}  {ASIDE}"
    cascade = Cascade(starter.source, slow, Thresholds(sure=0.05))
    assert Reader(cascade).answer(QUESTION, FACT)[0].text == "1889"
    assert slow.read == []

    answers = Reader(replace(cascade, thresholds=Thresholds(sure=1.1, worth=0.01))).answer(
        QUESTION, context, 12
    )
    assert slow.read == [FACT]
    assert answers[0].start >= context.index(FACT)
    assert answers[0].text in FACT
    assert len(answers) == 12  # the sentences that it did not read come after

    Reader(cascade).answer(QUESTION, FACT, abstain=True)
    assert slow.read == [FACT, FACT]  # the starter cannot tell that there is no answer


@pytest.mark.parametrize("long_words", ["x1" * 80_000, ("q7" * 150 + " ") * 300], ids=["one", "many"])
def test_long_words_do_not_lengthen_what_the_transformer_reads(starter, transformer, long_words):
    slow = Recorder(Reader.load(transformer).source)
    context = f"The tower was completed in {long_words} 1889."
    [answer] = Reader(Cascade(starter.source, slow, Thresholds(sure=1.1, worth=0))).answer(QUESTION, context)
    assert answer.text == context[answer.start : answer.end]
    assert 0 < len(slow.read[0]) < 3000


def test_the_earlier_accurate_answers_while_the_new_one_cannot_be_made(
    tmp_path, monkeypatch, transformer, capfd
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(builtin, "ACCURATE_CHECKPOINT", str(tmp_path))  # which holds no checkpoint
    earlier = shutil.copytree(transformer, tmp_path / "ansptr/accurate-1")
    manifest = json.loads((earlier / "manifest.json").read_text())
    del manifest["files"][ONNX_GRAPH]
    (earlier / ONNX_GRAPH).unlink()
    (earlier / "manifest.json").write_text(json.dumps(manifest))
    assert Reader.load("accurate").answer(QUESTION, FACT)[0].text in FACT
    assert capfd.readouterr().out == ""


def test_accurate_is_made_on_first_use_and_bundles(ansptr, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    checkpoint = write_checkpoint(tmp_path / "checkpoint", "bert")
    monkeypatch.setattr(builtin, "ACCURATE_CHECKPOINT", str(checkpoint))
    weights = checkpoint / "model.safetensors"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:1000])
    with pytest.raises(InputError, match="the next use tries again"):
        Reader.load("accurate")
    weights.write_bytes(whole)
    assert "First use" in ansptr("predict", SAMPLE_TEST, "here.json", "--model", "accurate").err

    (tmp_path / "fact.txt").write_text(FACT)
    outcome = ansptr("ask", QUESTION, "fact.txt", "--model", "accurate", "--json", "--explain", "why.png")
    assert outcome.json[0]["text"] in FACT
    assert "First use" not in outcome.err
    assert (tmp_path / "why.png").stat().st_size

    assert ansptr("bundle", "accurate", "upload").code == 0
    assert "tensorflow" not in (tmp_path / "upload/requirements.txt").read_text()
    outcome = python_without_extras(tmp_path / "upload", SAMPLE_TEST, "there.json", cwd=tmp_path)
    assert outcome.code == 0, outcome.err
    assert (tmp_path / "there.json").read_text() == (tmp_path / "here.json").read_text()


def test_fine_tuning_teaches_a_transformer(ansptr, tmp_path, transformer):
    def rows(numbers):
        return [(f"q{n}", "Which colour?", f"Box {n} is green, they said.", "green") for n in numbers]

    train, test = (write_squad(tmp_path / f"{n}.json", rows(range(n, n + 40))) for n in (100, 700))
    settings = ("--init", transformer, "--out", "mine", "--learning-rate", 0.01, "--epochs", 8)
    assert ansptr("run", train, "--test", test, *settings).json["exact_match"] == 100
    assert json.loads((tmp_path / "mine/history.jsonl").read_text().splitlines()[0])["exact_match"] < 100
