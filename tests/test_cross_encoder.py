"""The default choice model: a fine-tuned cross-encoder, which also weighs what a story says."""

import json
import math
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from conftest import python_without_extras
from test_choice import FAQ, STORY, write_exam, write_rows

import ansptr as api
from ansptr import Ranker, Reader
from ansptr.choice.agreement import vote_shares
from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.choice.cross_training import CrossTrainer
from ansptr.choice.pairs import text_pair
from ansptr.choice.story import expected_overlap, fit_weights
from ansptr.choice.tensors import ChoiceTensors
from ansptr.choice.validation import fit_agreement
from ansptr.formats.example import Example, Gold
from ansptr.stages.bundle import bundle
from ansptr.stages.configure import plan_run
from ansptr.text.tokens import tokenize
from ansptr.training.export import load_weights
from ansptr.training.graph import build_graph
from ansptr.vocabulary.features import pad
from ansptr.vocabulary.words import NO_VOCABULARY

SHELVES = [f"Shelf {n} is painted blue." for n in range(600)]


def test_the_default_learns_an_exam_and_ignores_the_order(ansptr, tmp_path):
    train, test = write_exam(tmp_path / "train.csv", 0), write_exam(tmp_path / "test.csv", 1)
    outcome = ansptr("run", train, "--test", test, "--out", "m", "--epochs", 1)
    assert "Training cross-encoder" in outcome.err
    assert outcome.json["accuracy"] > 90

    ranker = Ranker.load(tmp_path / "m")
    options = permutations(["a kite", "bread", ""])
    [ranking] = {
        tuple((r.text, r.score) for r in ranker.rank("What did Bo bake?", o, STORY)) for o in options
    }
    assert (ranking[0][0], ranking[-1]) == ("bread", ("", -math.inf))
    assert ranker.rank("How long does delivery take?", FAQ.values())[0].position == 1
    assert ranker.rank("Where is your office?", [*SHELVES, *FAQ.values()])[0].position == 603
    assert ranker.rank("What did Bo bake?", ["bread", "fish"], " ".join([*SHELVES, STORY]))[0].text == "bread"

    assert ansptr("bundle", "m", "upload").code == 0
    outcome = python_without_extras(tmp_path / "upload", test, "there.json", cwd=tmp_path)
    assert outcome.code == 0, outcome.err
    assert (tmp_path / "there.json").read_text() == (tmp_path / "m.work/predictions.json").read_text()


def test_any_transformer_can_be_taught_to_rank(ansptr, tmp_path, transformer):
    def write(name, numbers):
        rows = [
            (f"Pick {n}", *order, "ill") for n in numbers for order in permutations(["good", "bad", "ill"])
        ]
        return write_rows(tmp_path / name, [("question", "A", "B", "C", "answer"), *rows])

    settings = ("--init", transformer, "--learning-rate", 0.01, "--epochs", 10, "--out", "m")
    assert (
        ansptr("run", write("a.csv", range(6)), "--test", write("b.csv", range(6, 9)), *settings).json["map"]
        == 1
    )
    assert json.loads((tmp_path / "m/history.jsonl").read_text().splitlines()[0])["map"] < 1


def planned(tmp_path, questions, candidates, words):
    options = [[f"{n} {k} " + "word " * words for k in range(candidates)] for n in range(questions)]
    rows = [{"question": f"Why {n}?", "options": each, "answer": each[0]} for n, each in enumerate(options)]
    api.preprocess(rows, tmp_path / "tokens")
    api.midprocess(tmp_path / "tokens", tmp_path / "tensors", valid=tmp_path / "tokens")
    tensors = ChoiceTensors.load(tmp_path / "tensors")
    return tensors, plan_run(tensors, tmp_path / "m", None, None, {})


def test_a_large_set_gets_a_time_budget_and_a_part_of_its_validation(tmp_path):
    tensors, plan = planned(tmp_path, 400, 8, 450)
    assert plan.recipe.minutes
    assert 20 <= len(CrossTrainer(tensors, plan).valid) < 40


def test_training_starts_from_compacts_ranker_and_padding_changes_no_score(tmp_path):
    _, plan = planned(tmp_path, 4, 2, 1)
    assert plan.recipe.minutes is None
    load_weights(graph := build_graph(plan.model), plan.init)
    encoder, pairs = CrossEncoder.load(), [("Where is your office?", text) for text in FAQ.values()]
    rows = encoder.vocabulary.rows(
        list(zip(*map(encoder.vocabulary.first_ids, zip(*pairs, strict=True)), strict=True))
    )
    assert not rows["mask"].all()
    padded, packed = (graph(rows, seed=seed)["scores"] for seed in (None, np.ones(2, np.int32)))
    np.testing.assert_allclose(packed, padded, atol=1e-4)
    np.testing.assert_allclose(padded, encoder.score(pairs), atol=0.4)


def test_a_candidate_is_read_with_the_sentences_that_match_it_and_the_question():
    story = " ".join([*SHELVES[:50], "Bo baked all day.", "It was rye bread.", *SHELVES[50:]])
    asked, read = text_pair(Example("", "What did Bo bake?", story), "rye bread", 300)
    assert asked == "What did Bo bake? rye bread"
    assert "Bo baked all day. It was rye bread." in read
    assert len(read) < 400


@pytest.mark.parametrize("story", ["\u200b", "x" * 50_000, "? ! ."], ids=["invisible", "one word", "marks"])
def test_any_story_can_be_read(story):
    assert len(Ranker.load().rank("Why?", ["because", "…", "a " * 3000], story)) == 3


def test_story_weights_follow_the_questions_as_far_as_the_prior_lets_them():
    examples = [Example("", "?", "", (Gold("a"),), candidates=("a", "b"))] * 3
    examples.append(Example("", "?", "", (Gold("b"),), candidates=("a", "b")))
    signs = [np.array([[1.0], [0.0]])] * 4
    assert fit_weights(signs, examples, np.zeros(1), 0) == pytest.approx([math.log(3)], abs=1e-3)
    assert fit_weights(signs, examples, -np.ones(1), 1000) == pytest.approx([-1], abs=0.01)


def disputed(n):
    """Two sources name the year, and a third only repeats the question."""
    texts = (f"When Bridge {n} opened is a common question.", f"Bridge {n} opened in {1900 + n}.")
    texts += (f"Trams have crossed it since {1900 + n}.",)
    return Example("", f"When did Bridge {n} open?", "", tuple(map(Gold, texts[1:])), candidates=texts)


def test_candidates_that_state_the_likeliest_answer_get_its_votes():
    reader, scores = Reader.load("starter"), [np.array([1.0, 4.0, 0.0])]
    [shares] = vote_shares(reader, [disputed(7)], scores)
    assert shares[0] < 0.2
    assert min(shares[1:]) > 0.8
    assert not vote_shares(reader, [replace(disputed(7), context=STORY)], scores)[0].any()


def test_agreement_is_weighed_only_where_it_helps_on_validation():
    reader, examples = Reader.load("starter"), [disputed(n) for n in range(20)]

    def scorer(some):
        return [np.array([{"W": 1.0, "B": 4.0, "T": 0.0}[text[0]] for text in e.candidates]) for e in some]

    assert fit_agreement(scorer, reader, examples) > 0
    assert fit_agreement(scorer, reader, examples[:3] * 7) == 0
    assert fit_agreement(scorer, reader, [replace(e, answers=e.answers[:1]) for e in examples]) == 0


def test_a_model_keeps_the_agreement_that_it_was_validated_with(tmp_path, transformer, monkeypatch):
    monkeypatch.setattr("ansptr.choice.cross_training.fit_agreement", lambda *_: 100.0)
    examples = [disputed(n) for n in range(6)]
    rows = [{"question": e.question, "options": e.candidates, "answer": "B"} for e in examples]
    api.run(rows, out=tmp_path / "m", init=transformer, epochs=1)
    bundle(tmp_path / "m", tmp_path / "upload")
    ranked = Ranker.load(tmp_path / "upload/model").rank(disputed(9).question, disputed(9).candidates)
    assert ranked[-1].position == 0
    assert ranked[1].score - ranked[2].score > 10


def test_a_cross_encoder_matches_its_faqs_questions(tmp_path, transformer):
    rows = [{"question": question, "answer": answer} for question, answer in FAQ.items()]
    api.run(rows, out=tmp_path / "m", init=transformer, epochs=1)
    ranker = Ranker.load(tmp_path / "m")
    assert [ranker.rank(question.lower())[0].text for question in FAQ] == [*FAQ.values()]


def test_the_overlap_is_of_the_words_that_set_a_candidate_apart():
    texts = [
        "Bo baked rye bread and a cake",
        "What did Bo bake?",
        "Bo had rye bread",
        "had bread",
        "had cake",
    ]
    tokens = tokenize(texts)
    story, question, *candidates = map(tokens.ids_of, range(len(texts)))
    logits = np.zeros((2, len(story)))
    logits[0, 2] = logits[1, 3] = 200  # "rye bread"
    overlaps = expected_overlap(
        NO_VOCABULARY.describe(tokens.words), story, question, pad(candidates), logits
    )
    assert overlaps == pytest.approx([1, 2 / 3, 0], abs=1e-6)
