"""Choosing among answers, from the commands and from Python."""

import csv
import json
import math
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
import tensorflow as tf
from conftest import python_without_extras
from sklearn.ensemble import GradientBoostingClassifier

from ansptr import InputError, Ranker, Reader
from ansptr.choice.faq import WEIGHT, fit_weight
from ansptr.choice.scores import scorable, score_rankings
from ansptr.choice.trees import as_json, leaves
from ansptr.formats.example import Dataset, Example, Gold
from ansptr.store.builtin import STARTER
from ansptr.vocabulary.words import NO_VOCABULARY

PEOPLE, ROOMS = ("Ann", "Bo", "Cy", "Di"), ("attic", "barn", "cellar", "den")
STORY = "Ann took her kite to the hill. Bo stayed at home and baked bread. Later it began to rain."
FAQ = {
    "How do I reset my password?": "Open settings and choose a new password.",
    "When will my parcel arrive?": "A parcel takes three days to arrive.",
    "Can I get a refund?": "We refund unused goods within a month.",
    "Where is your office?": "Our office is in Leeds.",
    "Do you ship abroad?": "We ship to most countries.",
}


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_exam(path, seed):
    chance = random.Random(seed)
    rows = [("story", "question", "A", "B", "C", "D", "answer")]
    for _ in range(24):
        rooms = chance.sample(ROOMS, 4)
        story = " ".join(f"{who} slept in the {room}." for who, room in zip(PEOPLE, rooms, strict=True))
        asked = chance.randrange(4)
        rows.append((story, f"Where did {PEOPLE[asked]} sleep?", *ROOMS, "ABCD"[ROOMS.index(rooms[asked])]))
    return write_rows(path, rows)


def write_moves(path, seed):
    chance = random.Random(seed)
    lines = []
    for _ in range(600):
        moves = [(chance.choice(PEOPLE[:3]), chance.choice(ROOMS)) for _ in range(4)]
        who = chance.choice(moves)[0]
        lines += [f"{n} {name} went to the {room}." for n, (name, room) in enumerate(moves, start=1)]
        lines.append(f"5 Where is {who}?\t{dict(moves)[who]}\t1")
    path.write_text("\n".join(lines))
    return path


def test_fast_choice_starts_from_the_starter_and_ignores_the_order(ansptr, tmp_path):
    train, test = write_exam(tmp_path / "exam-train.csv", 0), write_exam(tmp_path / "exam-test.csv", 1)
    write_exam(tmp_path / "exam-dev.csv", 2)
    outcome = ansptr("run", train, "--test", test, "--out", "m", "--epochs", 2, "--model", "fast-choice")
    assert "Training fast-choice" in outcome.err
    ours, starters = (tf.saved_model.load(model).weights for model in (tmp_path / "m", STARTER))
    for name, weight in starters.items():  # a few small steps away
        np.testing.assert_allclose(ours[name], weight, atol=0.005, err_msg=name)
    assert "Validating on" in outcome.err
    assert outcome.json["accuracy"] > 90
    assert ansptr("evaluate", test, "m.work/predictions.json").json == outcome.json

    ranker = Ranker.load(tmp_path / "m")
    rankings = {
        tuple((r.text, r.score) for r in ranker.rank("What did Bo bake?", order, STORY))
        for order in permutations(["a kite", "bread", "a cake", ""])
    }
    [ranking] = rankings
    assert (ranking[0][0], ranking[-1]) == ("bread", ("", -math.inf))
    assert ranker.rank("How long does delivery take?", FAQ.values())[0].position == 1
    haystack = [f"Shelf {n} is painted blue." for n in range(600)]
    assert ranker.rank("Where is your office?", [*haystack, *FAQ.values()])[0].position == 603
    assert (
        ranker.rank("What did Bo bake?", ["bread", "fish"], f"{STORY} {' '.join(haystack)}")[0].text
        == "bread"
    )


def test_answers_seen_in_training_are_the_candidates_and_are_encoded_once(ansptr, tmp_path):
    train, test = write_moves(tmp_path / "moves.txt", 0), write_moves(tmp_path / "more.txt", 1)
    outcome = ansptr("run", train, "--test", test, "--out", "m", "--epochs", 8)
    assert "Training story-hops" in outcome.err
    assert outcome.json["accuracy"] > 90

    ranker = Ranker.load(tmp_path / "m")
    [towers] = ranker.scorers
    seen = []

    def network(inputs, real=towers.encoder.network):
        seen.append(int((inputs["candidates"] != 0).sum()))
        return real(inputs)

    towers.encoder = replace(towers.encoder, network=network)
    for room in ROOMS:
        assert (
            ranker.rank("Where is Bo?", context=f"Ann went to the den. Bo went to the {room}.")[0].text
            == room
        )
    assert sum(seen) == len(ROOMS)

    def choose(n):
        room, others = ROOMS[n % 4], [ROOMS[(n + 1) % 4], f"hall {n}"]
        story = f"Ann went to the den. Bo went to the {room}."
        return {each.text: each.score for each in ranker.rank("Where is Bo?", [room, *others], story)}

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(choose, range(100)))
    assert together == [pytest.approx(choose(n), abs=1e-4) for n in range(100)]

    assert ansptr("bundle", "m", "upload").code == 0
    outcome = python_without_extras(tmp_path / "upload", test, "there.json", cwd=tmp_path)
    assert outcome.code == 0, outcome.err
    assert (tmp_path / "there.json").read_text() == (tmp_path / "m.work/predictions.json").read_text()


@pytest.mark.parametrize("model", ["qa-lstm-attention", "stacked-blstm", "story-lstm"])
def test_a_named_model_learns_through_the_stages(ansptr, tmp_path, model):
    def write(name, numbers):
        orders = product(numbers, permutations(["good", "bad", "ill"]))
        rows = [(f"Pick {n}", *order, "good") for n, order in orders]
        return write_rows(tmp_path / name, [("question", "A", "B", "C", "answer"), *rows])

    seen, unseen = write("seen.csv", range(6)), write("unseen.csv", range(6, 9))
    settings = ("--model", model, "--hidden", 8, "--learning-rate", 0.05, "--epochs", 25, "--dropout", 0)
    assert ansptr("run", seen, "--test", unseen, "--out", "m", *settings).json["accuracy"] > 60


def test_stacked_blstms_trees_find_by_bm25_what_its_network_has_not_learnt(ansptr, tmp_path):
    def write(name, numbers):
        rows = [(f"Where is box{n}?", f"box{n + 1} is here", f"box{n} is here", "B") for n in numbers]
        return write_rows(tmp_path / name, [("question", "A", "B", "answer"), *rows])

    files = (
        write("a.csv", range(4)),
        "--valid",
        write("b.csv", range(10, 50)),
        "--test",
        write("c.csv", range(60, 80)),
    )
    settings = (
        "--model",
        "stacked-blstm",
        "--no-keywords",
        "--hidden",
        2,
        "--epochs",
        1,
        "--learning-rate",
        1e-9,
    )
    assert ansptr("run", *files, "--out", "m", *settings).json["accuracy"] == 100
    assert json.loads((tmp_path / "m/manifest.json").read_text())["validation"]["accuracy"] < 90


def test_stored_trees_score_as_the_library_does():
    rows = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    boosted = GradientBoostingClassifier(learning_rate=0.05, init="zero").fit(
        rows, rows[:, 0] > rows[:, 1] ** 2
    )
    stored = json.loads(json.dumps([as_json(stage.tree_) for [stage] in boosted.estimators_]))
    np.testing.assert_allclose(sum(leaves(tree, rows) for tree in stored), boosted.decision_function(rows))


def test_an_faq_is_searched_with_questions_alone(ansptr, tmp_path):
    faq = write_rows(tmp_path / "faq.csv", [("question", "answer"), *FAQ.items()])
    asked = write_rows(
        tmp_path / "asked.csv", [("id", "question"), ("a", "office address"), ("b", "?" * 600)]
    )
    assert ansptr("run", faq, "--model", "bm25", "--out", "m").code == 0
    outcome = ansptr("predict", asked, "out.json", "--model", "m")
    assert "over the limit of 512 tokens: id b" in outcome.err
    found = json.loads((tmp_path / "out.json").read_text())
    answers = json.loads((tmp_path / "out.details.json").read_text())["answers"]
    assert (answers[found["a"][0]], found["b"]) == ("Our office is in Leeds.", [])
    assert "name a model trained on answers" in ansptr("predict", asked, "out.json", "--model", "bm25").error
    assert "is for span questions" in ansptr("train", "m.work/tensors", "n", "--model", "match-lstm").error
    with pytest.raises(InputError, match="cannot point at an answer"):
        Reader.load(tmp_path / "m")


@pytest.mark.parametrize("model", ["fast-choice", "bm25"])
def test_an_faq_is_matched_by_its_own_questions(ansptr, tmp_path, model):
    entries = {  # no answer shares a word with its question
        "When are you open?": "Nine to five.",
        "Where is my parcel?": "See the Orders page.",
        "Is there a student discount?": "Ten percent off.",
        "Do you teach C++?": "Yes, on Mondays.",
        "Do you teach C#?": "No longer.",
    }
    faq = write_rows(tmp_path / "faq.csv", [("question", "answer"), *entries.items()])
    settings = ("--model", model, "--epochs", 1)
    assert ansptr("run", faq, "--test", faq, "--out", "m", *settings).json["accuracy"] == 100
    ranker = Ranker.load(tmp_path / "m")
    assert ranker.rank("do you teach c#")[0].text == "No longer."
    assert ranker.rank("any discounts for students")[0].text == "Ten percent off."
    for order in permutations(["Nine to five.", "No longer.", "A new entry."]):
        assert ranker.rank("What are your opening hours?", order)[0].text == "Nine to five."
    assert len(ranker.rank("?")) == len(entries)


def test_an_faqs_questions_count_for_nothing_where_they_mislead():
    faq = {"odd": ["red one"], "even": ["blue one"]}
    valid = [Example(str(n), f"blue {n}", "", (Gold("odd"),)) for n in range(30)]

    def leaning_to_odd(examples):
        return [np.array([0.1, 0.0])] * len(examples)

    assert fit_weight(leaning_to_odd, NO_VOCABULARY, faq, valid) == 0
    assert fit_weight(leaning_to_odd, NO_VOCABULARY, faq, valid[:5]) == WEIGHT


@pytest.mark.parametrize("models", [["bm25"], ["sliding-window"], ["starter"], ["bm25", "sliding-window"]])
def test_ranking_without_training(models):
    ranker = Ranker.load(*models)
    assert ranker.rank("What did Bo bake?", ["a kite", "bread", "fish"], STORY)[0].text == "bread"
    assert ranker.rank("Where is your office?", FAQ.values())[0].position == 3


def test_ties_are_not_broken_by_the_order_given():
    ranker = Ranker.load("bm25")
    assert len({ranker.rank("Why?", order)[0].text for order in permutations(ROOMS)}) == 1
    firsts = [ranker.rank("Why?", [f"right {n}", f"wrong {n}"])[0].position for n in range(60)]
    assert 15 < sum(firsts) < 45


def test_the_sliding_window_is_richardsons():
    [best, _] = Ranker.load("sliding-window").rank("cat", ["mat", "dog"], "cat mat cat sun sky dog")
    assert (best.text, best.score) == ("mat", pytest.approx(math.log(1.5) + math.log(2) - 1 / 5))


@pytest.mark.parametrize(
    ("question", "candidates", "cause"), [(" ", ["a"], "is empty"), ("Why?", [], "no candidates")]
)
def test_a_bad_question_raises(question, candidates, cause):
    with pytest.raises(InputError, match=cause):
        Ranker.load("bm25").rank(question, candidates)


def test_scores():
    def example(key, right, candidates="abcd"):
        return Example(key, "?", "", tuple(map(Gold, right)), candidates=tuple(candidates))

    examples = [
        example("1", "bd"),
        example("2", "az"),
        example("3", ""),
        example("4", "ab", "ab"),
        example("5", "a"),
    ]
    assert [e.id for e in scorable(Dataset(examples, scores_all_right=False))] == ["1", "2", "5"]
    found = score_rankings(scorable(Dataset(examples)), [[0, 1, 2, 3], [0, 1, 2, 3], [1, 0], []])
    assert found == pytest.approx(
        {"accuracy": 50, "map": (0.5 + 0.5 + 1 + 0) / 4, "mrr": (0.5 + 1 + 1 + 0) / 4}
    )
    with pytest.raises(InputError, match="id 1: expected distinct positions"):
        score_rankings(examples[:1], [[1, 1]])


def test_mctest_without_its_answers_is_predicted_but_not_trained_on(ansptr, tmp_path):
    question = ["one: What did Bo bake?", "a kite", "bread", "rain", "fish"]
    (tmp_path / "mine.tsv").write_text("\t".join(["s.0", "Author: 1", STORY, *question * 4]) + "\r\n")
    assert ansptr("predict", "mine.tsv", "out.json").code == 0
    assert json.loads((tmp_path / "out.json").read_text())["s.0-4"][0] == 1
    assert "mine.ans" in ansptr("run", "mine.tsv").error
