"""Each choice model against a NumPy transcription of its equations, one unpadded text at a time."""

from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
import pytest
from test_layers import lstm_reference, sigmoid, softmax, values

import ansptr as api
from ansptr.choice.batches import ChoiceBatches
from ansptr.choice.corpus import Choices
from ansptr.choice.models import MODELS
from ansptr.choice.tensors import ChoiceTensors
from ansptr.choice.views import VIEWS, Item
from ansptr.formats.example import Example
from ansptr.text.words import stem
from ansptr.training.batches import Compiled, Split
from ansptr.training.graph import build_graph
from ansptr.vocabulary.vectors import Vectors
from ansptr.vocabulary.words import WordVocabulary

WIDTH = 5
CHOICES = Choices.of(
    [
        Example(
            "1",
            "who ran far",
            "Ann ran far.\nBo sat.\nCy ate a fig.",
            candidates=("Ann", "the tall boy", "Cy did"),
        ),
        Example("2", "why", "It rained.", candidates=("rain fell all day long", "Ann")),
        Example("3", "what is it", "", candidates=("a fig", "rain", "it is a fig")),
    ]
)
ITEMS = [Item(row.question, row.story, CHOICES.lists[row.options]) for row in CHOICES.examples]
TABLE = WordVocabulary(Vectors(Path(), "none", 0), []).describe(CHOICES.tokens.words)
TABLE = replace(
    TABLE, vectors=np.random.default_rng(0).normal(size=(len(TABLE.ranks), WIDTH)).astype("float32")
)
SEPARATOR = np.ones((1, WIDTH))


def words(*texts):
    return np.vstack([np.empty((0, WIDTH)), *(TABLE.vectors[CHOICES.tokens.ids_of(text)] for text in texts)])


def spelt(*texts):
    return [stem(CHOICES.tokens.words[i].lower()) for text in texts for i in CHOICES.tokens.ids_of(text)]


def built(name, **changes):
    keras.utils.set_random_seed(0)
    model = build_graph(MODELS[name](hidden=4, vector_dimension=WIDTH, learned_words=0, **changes))
    chance = np.random.default_rng(1)
    model.set_weights([weight + chance.normal(0, 0.3, weight.shape) for weight in model.get_weights()])
    return model


def outputs(model, items=ITEMS):
    return model(VIEWS[model.model.view].featurize(TABLE, CHOICES.tokens, items))


def assert_scores(model, reference):
    for item, found in zip(ITEMS, np.asarray(outputs(model)["scores"]), strict=True):
        np.testing.assert_allclose(found[: len(item.candidates)], reference(item), atol=1e-4)
        assert (found[len(item.candidates) :] < -1e8).all()


def dense(layer, x):
    return x @ layer.kernel.numpy() + (layer.bias.numpy() if layer.use_bias else 0)


def bilstm(layer, x):
    forward, backward = map(values, layer.directions)
    return np.hstack([lstm_reference(x, forward), lstm_reference(x[::-1], backward)[::-1]])


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize(
    ("name", "pooling"),
    [("qa-lstm", "max"), ("qa-lstm", "mean"), ("qa-lstm", "last"), ("qa-lstm-cnn", "max")],
)
def test_qa_lstm(name, pooling):
    model = built(name, pooling=pooling)

    def code(*texts):
        h = bilstm(model.encoder, words(*texts))
        if name == "qa-lstm-cnn":
            h = np.tanh(dense(model.filters, np.hstack([h, np.vstack([h[1:], 0 * h[:1]])])))
        return {"max": h.max(0), "mean": h.mean(0), "last": np.append(h[-1, :4], h[0, 4:])}[pooling]

    assert_scores(
        model, lambda item: [cosine(code(*item.story, item.question), code(c)) for c in item.candidates]
    )


def test_qa_lstm_attention():
    model = built("qa-lstm-attention")

    def score(item, candidate):
        o_q = bilstm(model.encoder, words(*item.story, item.question)).max(0)
        h = bilstm(model.encoder, words(candidate))
        attention = softmax(dense(model.w, np.tanh(dense(model.w_a, h) + dense(model.w_q, o_q))))
        return cosine(o_q, (h * attention).max(0))

    assert_scores(model, lambda item: [score(item, candidate) for candidate in item.candidates])


def test_the_hinge_leans_on_the_hardest_wrong_answers():
    scores = np.array([[0.5, 0.42, 0.45], [0.85, 0.9, -1e9], [0.1, -1e9, -1e9]], "float32")
    losses = built("qa-lstm").model.losses({"scores": scores}, np.array([0, 1, 0]))
    np.testing.assert_allclose(losses, [softmax(20 * scores[0, 1:]) @ [0.02, 0.05], 0.05, 0], atol=1e-6)


def test_stacked_blstm():
    model = built("stacked-blstm")

    def labels(item, candidate):
        h = np.vstack([words(*item.story, item.question), SEPARATOR, words(candidate)])
        asked, offered = spelt(*item.story, item.question), spelt(candidate)
        shared = set(asked) & set(offered) - {"it", "is", "a"}
        h = np.column_stack([h, [5 * (word in shared) for word in (*asked, None, *offered)]])
        for layer in (model.read_0, model.read_1, model.read_2):
            h = bilstm(layer, h)
        return sigmoid(dense(model.label, h))

    def scores(item):
        steps = [labels(item, candidate) for candidate in item.candidates]
        return dense(model.combine, np.array([[y.mean(), 0.02 * y.sum(), y.max()] for y in steps]))[:, 0]

    assert_scores(model, scores)
    assert float(outputs(model)["mean"][1, 0]) == pytest.approx(
        labels(ITEMS[1], ITEMS[1].candidates[0]).mean(), abs=1e-5
    )


def test_story_lstm():
    model = built("story-lstm")

    def scores(item):
        parts = [words(*item.story), words(item.question), *map(words, item.candidates)]
        row = dense(model.project, np.vstack([np.vstack([SEPARATOR, part]) for part in parts]))
        return dense(model.choose, lstm_reference(row, values(model.encoder.directions[0]))[-1])[
            : len(parts) - 2
        ]

    assert_scores(model, scores)


def test_story_lstm_takes_at_most_300_steps():
    long = Choices.of([Example("", "q " * 40, "s " * 400, candidates=tuple(f"{c} " * 40 for c in "abcd"))])
    table = WordVocabulary(Vectors(Path(), "none", 0), []).describe(long.tokens.words)
    item = Item(long.examples[0].question, long.examples[0].story, long.lists[0])
    assert VIEWS["one-row"].featurize(table, long.tokens, [item])["rows"].shape == (1, 300)


def test_fast_choice_reads_a_story_once_and_ignores_its_batch():
    model = built("fast-choice")
    assert len(VIEWS["matching"].featurize(TABLE, CHOICES.tokens, ITEMS)["passage_mask"]) == 1 + 1 + 3
    together = np.asarray(outputs(model)["scores"])
    for item, found in zip(ITEMS, together, strict=True):
        np.testing.assert_allclose(
            found[: len(item.candidates)], outputs(model, [item])["scores"][0], rtol=1e-3
        )


@pytest.mark.parametrize(("is_pooled", "most_read"), [(False, 20 * 3), (True, 20 + 2 * 3)])
def test_qa_lstm_sets_an_answer_against_its_batchs_others_and_reads_few_more(tmp_path, is_pooled, most_read):
    def options(n):
        return [
            f"answer {n}",
            *(f"answer {(n + k) % 60}" if is_pooled else f"no {n} {k}" for k in range(1, 9)),
        ]

    rows = [{"question": f"Why {n}?", "options": options(n), "answer": f"answer {n}"} for n in range(60)]
    api.preprocess(rows, tmp_path / "tokens")
    api.midprocess(tmp_path / "tokens", tmp_path / "tensors", valid=tmp_path / "tokens")
    tensors = ChoiceTensors.load(tmp_path / "tensors")
    batches = ChoiceBatches(tensors, tensors.vocabulary, MODELS["qa-lstm"].recipe, "towers")
    [batch] = batches.build(batches.epoch(0)[0], 0, Split(1, range(1)), 0, Compiled.NOTHING)
    rights = set(np.take_along_axis(batch["choices"], batch["answer"][:, None], 1).ravel())
    assert len(rights) == 20
    assert all(rights < set(row) for row in batch["choices"])
    assert most_read - 10 < len(batch["candidates"]) <= most_read
