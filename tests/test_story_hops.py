"""`story-hops` against a NumPy transcription of its equations, and what it learns."""

import csv
import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import python, with_package
from test_choice_models import WIDTH, built, dense
from test_layers import sigmoid

from ansptr import Ranker
from ansptr.choice.corpus import Choices
from ansptr.choice.tensors import ChoiceTensors
from ansptr.choice.views import VIEWS, Item
from ansptr.formats.example import Example
from ansptr.stages.configure import plan_run
from ansptr.vocabulary.vectors import Vectors
from ansptr.vocabulary.words import WordVocabulary

LONG_STORY = "\n".join(f"{('Ann', 'Bo', 'Ann')[n % 3]} took step {n % 7}." for n in range(30))
CHOICES = Choices.of(
    [
        Example(
            "1",
            "Who saw the fig?",
            "Ann ate the fig.\nThe dog saw Ann.\nBo sat.\nthe Dog met the cat.",
            candidates=("Ann", "the tall dog", "Bo did"),
        ),
        Example("2", "why", "It rained", candidates=("rain fell all day long", "Ann")),
        Example("3", "what is it", "", candidates=("a fig", "rain", "it is a fig")),
        Example("4", "Who took 3?", LONG_STORY, candidates=("Ann", "Bo")),
        Example("5", "rain", "rain\nsnow", candidates=("rain", "snow")),
    ]
)
ITEMS = [Item(row.question, row.story, CHOICES.lists[row.options]) for row in CHOICES.examples]
TABLE = WordVocabulary(Vectors(Path(), "none", 0), ["the", "ann"]).describe(CHOICES.tokens.words)
TABLE = replace(
    TABLE, vectors=np.random.default_rng(0).normal(size=(len(TABLE.ranks), WIDTH)).astype("float32")
)


def projected(layer, text):
    return dense(layer, 0.1 * TABLE.vectors[CHOICES.tokens.ids_of(text)])


def code(layer, text):
    x = projected(layer, text)
    place = (np.arange(len(x))[:, None] + 0.5) / len(x) - 0.5
    return (x * (1 + place * np.linspace(-2, 2, 4))).sum(0)


def links(model, item):
    """For each word, r squared, and the a, b and c of each text that has it. The question is text -1."""
    places, texts = {}, [item.question, *item.story]
    for t, text in enumerate(texts, start=-1):
        ids = CHOICES.tokens.ids_of(text)
        for n, word in enumerate(ids):
            spelling = CHOICES.tokens.words[word]
            spelling = spelling.lower() if TABLE.ranks[word] else spelling
            places.setdefault(spelling, {}).setdefault(t, []).append((word, (n + 0.5) / len(ids)))

    def roles(tokens):
        waves = np.mean([np.cos(np.pi * place * np.arange(6)) for _, place in tokens], 0)
        word = dense(model.project_words, 0.1 * TABLE.vectors[min(tokens)[0]])
        return np.split(dense(model.word_roles, word) + dense(model.place_roles, 3 * waves), 3)

    for mentions in places.values():
        if (rarity := 1 - (len(mentions) - 1) / len(texts)) > 0.25:
            yield rarity**2, {t: roles(tokens) for t, tokens in mentions.items()}


def from_sentences(model, item, written, kept):
    def along(mentions, sentences):
        state = 0
        for s in sentences[-16:]:
            state = mentions[s][2] * dense(model.say, written[s]) + kept[s] * state
        return state

    heard = np.zeros((len(item.story), 16))
    for weight, mentions in links(model, item):
        order = [t for t in mentions if t >= 0]
        for n, t in enumerate(order):
            before, after = along(mentions, order[:n]), along(mentions, order[:n:-1])
            heard[t] += weight * (mentions[t][0] * (before + after) + mentions[t][1] * (before - after))
    return heard


def recur(written, kept):
    h = np.zeros(4)
    return np.array([h := w + k * h for w, k in zip(written, kept, strict=True)]).reshape(-1, 4)


def reference(model, item):
    is_linked = model.model.word_links
    question = code(model.project_words, item.question)
    x = np.array([code(model.project_words, text) for text in item.story]).reshape(-1, 4)
    q, heard = question + 0 * x, np.zeros((len(x), 16))
    for weight, mentions in links(model, item) if is_linked else ():
        for t in mentions.keys() - {-1} if -1 in mentions else ():
            heard[t] += weight * mentions[t][0] * mentions[-1][2]
    for _ in range(model.model.hops):
        q = q + (dense(model.hear, heard) if is_linked else 0)
        u = np.tanh(dense(model.rewrite, np.hstack([x, q, x * q])))
        gates = sigmoid(dense(model.gates, x * q) + (dense(model.weigh, u) if is_linked else 0))
        z, forwards, backwards = np.split(gates, 3, 1)
        q = recur(z * forwards * u, 1 - z) + recur((z * backwards * u)[::-1], 1 - z[::-1])[::-1]
        heard += from_sentences(model, item, z * u, 1 - z) if is_linked else 0
    state = recur(z * u, 1 - z)[-1:].sum(0) + dense(model.direct, question)
    for text, written in zip(item.story, z * u, strict=True) if is_linked else ():
        state += dense(model.quote, written) * projected(model.project_answers, text).sum(0)
    return [state @ code(model.project_answers, candidate) for candidate in item.candidates]


@pytest.mark.parametrize("settings", [{}, {"hops": 2, "word_links": False}], ids=str)
def test_the_equations_hold_in_a_batch_and_alone(settings):
    model = built("story-hops", **settings)
    for items in (ITEMS, *([item] for item in ITEMS)):
        scores = np.asarray(model(VIEWS["memory"].featurize(TABLE, CHOICES.tokens, items))["scores"])
        for item, found in zip(items, scores, strict=True):
            np.testing.assert_allclose(found[: len(item.candidates)], reference(model, item), atol=2e-5)
            assert (found[len(item.candidates) :] < -1e8).all()


def test_it_follows_names_that_it_has_never_seen(ansptr, tmp_path):
    chance, rooms = random.Random(0), ["attic", "barn", "cellar", "den"]

    def write(name, count):
        lines = []
        for _ in range(count):
            a, b, c, d = ("".join(chance.choices("bcdfghjklmnpqrstvwxz", k=7)) for _ in range(4))
            first, second = chance.sample(rooms, 2)
            story = [
                f"{a} is with {b}.",
                f"{c} is with {d}.",
                f"{b} sits in {first}.",
                f"{d} sits in {second}.",
            ]
            lines += [f"{n} {line}" for n, line in enumerate(chance.sample(story, 4), start=1)]
            lines.append(f"5 Where is {a}?\t{first}\t1")
        (tmp_path / name).write_text("\n".join(lines))
        return name

    outcome = ansptr(
        "run", write("some.txt", 600), "--test", write("more.txt", 100), "--out", "m", "--epochs", 14
    )
    assert "Training story-hops" in outcome.err
    assert outcome.json["accuracy"] > 90
    assert {each.text for each in Ranker.load(tmp_path / "m").rank("Where is Bo?")} == set(rooms)


def test_what_was_stored_before_word_links_goes_on(ansptr, tmp_path):
    """0.3.0 made the fixture: a model, its predictions, and the checkpoint of a longer run."""
    shutil.unpack_archive(Path(__file__).parent / "fixtures" / "story-hops-0.3.0.zip", tmp_path)
    assert ansptr("predict", "questions.json", "now.csv", "--model", "model").code == 0
    then, now = (
        [(row["answer"], float(row["score"])) for row in csv.DictReader(Path(name).read_text().splitlines())]
        for name in ("predictions.csv", "now.csv")
    )
    assert len(then) == 4
    assert now == [(answer, pytest.approx(score, abs=1e-5)) for answer, score in then]

    command = ("train", "tensors", "stopped", "--model", "story-hops", "--hidden", 2, "--epochs", 60)
    outcome = python("-m", "ansptr", *command, cwd=".", env=with_package())  # for the run's own kernels
    assert "Resuming from step" in outcome.err
    assert outcome.code == 0
    manifest = json.loads(Path("stopped/manifest.json").read_text())
    assert manifest["architecture"].items() >= {"hops": 2, "word_links": False}.items()
    assert manifest["settings"].items() >= {"learning_rate": 0.006, "weight_decay": 0.3}.items()


@pytest.mark.parametrize(("story", "is_linked"), [("", False), ("Ann has a cup.", True)])
def test_only_questions_with_stories_get_links(story, is_linked, ansptr, tmp_path):
    rows = [
        {"question": f"Is it {n}?", "context": story, "answer": "no", "options": ["yes", "no"]} for n in "abc"
    ]
    (tmp_path / "questions.json").write_text(json.dumps(rows))
    assert ansptr("preprocess", "questions.json", "tokens").code == 0
    assert ansptr("midprocess", "tokens", "tensors").code == 0
    plan = plan_run(ChoiceTensors.load(Path("tensors")), Path("model"), "story-hops", None, {})
    assert (plan.model.word_links, plan.recipe.weight_decay) == (is_linked, 1.0 if is_linked else 0.3)
