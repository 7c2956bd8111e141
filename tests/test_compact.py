"""The default reader, and the distillation that made it."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import write_squad

import ansptr as api
from ansptr import Ranker
from ansptr.runtimes.onnx import ONNX_GRAPH
from ansptr.span.batches import SpanBatches
from ansptr.span.cascade import blended
from ansptr.span.tensors import SpanTensors
from ansptr.stages.configure import first_that_suits, plan_run
from ansptr.store.builtin import SAMPLE_TRAIN
from ansptr.training.batches import Compiled, Split
from ansptr.training.export import load_weights
from ansptr.training.graph import build_graph
from ansptr.training.quantize import recovered_weights
from ansptr.training.step import Stepper
from ansptr.training.strategy import Strategy

FERRY = "The ferry to Orsay leaves at noon. It was built in 1998 by Anna Lund, and carries 240 passengers."
TABLE = (
    "Plan: Basic; Price: $5; Seats: 3\nPlan: Team; Price: $12; Seats: 20\nPlan: Firm; Price: $40; Seats: 90"
)


@pytest.mark.parametrize(
    ("question", "context", "answer"),
    [
        ("Who built the ferry?", FERRY, "Anna Lund"),
        ("ferry passengers number", FERRY, "240"),
        ("What is the price of the Team plan?", TABLE, "$12"),
        ("Who built the ferry in 1975?", FERRY, None),
        ("When does the ferry to Bergen leave?", FERRY, None),
        ("Who never built the ferry?", FERRY, None),
    ],
)
def test_it_reads_keywords_and_tables_and_turns_near_misses_away(compact, question, context, answer):
    assert [found.text for found in compact.answer(question, context, abstain=True)] == [answer] * bool(
        answer
    )


def test_it_ranks_with_its_cross_encoder_and_reads_a_story_for_options():
    ranker = Ranker.load("compact")
    assert ranker.rank("When does it sail?", ["It is painted red.", "It leaves at noon."])[0].position == 1
    assert ranker.rank("Who built the ferry?", ["Orsay", "Anna Lund", "Nobody"], FERRY)[0].position == 1


def test_blending_moves_the_answer_but_not_the_chance_that_there_is_one():
    slow, fast = np.array([[1.0, 1.2, -3]] * 2), np.array([[4.0, 0, 0]] * 2)
    mixed = blended(slow, fast, 0.2)
    assert mixed.argmax(1).tolist() == [0, 0]
    np.testing.assert_allclose(np.exp(mixed).sum(1), np.exp(slow).sum(1))
    np.testing.assert_allclose(blended(slow, fast, 0), slow)


@pytest.mark.parametrize(
    ("settings", "start"),
    [({"epochs": [1]}, "compact"), ({"word_dropout": [0.1]}, "starter"), ({"hidden": [64]}, "starter")],
)
def test_run_fine_tunes_the_model_that_has_the_settings_named(settings, start):
    assert first_that_suits(("compact", "starter"), settings) == start


def test_a_run_that_began_with_the_starter_goes_on_with_it(ansptr, tmp_path):
    rows = write_squad(tmp_path / "rows.json", [(f"q{n}", "Who?", f"Ann has {n}.", "Ann") for n in range(4)])
    assert ansptr("run", rows, "--out", "m", "--init", "starter", "--epochs", 1).code == 0
    assert "is already trained" in ansptr("run", rows, "--out", "m", "--epochs", 1).err


@pytest.fixture(scope="module")
def taught(tmp_path_factory, transformer):
    """Tensors for a tiny RoBERTa, whose tokens are neither the teacher's words nor its pieces."""
    folder = tmp_path_factory.mktemp("taught")
    api.preprocess(SAMPLE_TRAIN, folder / "tokens")
    api.midprocess(folder / "tokens", folder / "tensors", init=transformer, teacher="starter")
    return SpanTensors.load(folder / "tensors")


@pytest.mark.parametrize("excerpts", [0, 1])
def test_the_teachers_logits_stand_at_the_students_tokens(taught, tmp_path, excerpts):
    recipe = replace(plan_run(taught, tmp_path, None, None, {}).recipe, excerpts=excerpts)
    batches = SpanBatches(taught, recipe, has_null=True)
    built = [batches.build(draw, 0, Split(1, range(1)), 0, Compiled.NOTHING)[0] for draw in batches.epoch(0)]
    agrees = np.concatenate([batch["teacher"].argmax(2) == batch["answer"] for batch in built])
    assert (agrees.mean(0) > 0.6).all()


def test_a_student_learns_the_teachers_answer_beside_the_given_one(ansptr, tmp_path, transformer):
    def rows(numbers):  # the given answers point at no one word, and the teacher's all do
        for n in numbers:
            context = f"The box was made in 1889 by {n} men."
            yield f"q{n}", "When was the box made?", context, ("box", "men", "made")[n % 3]

    train = write_squad(tmp_path / "train.json", rows(range(100, 160)))
    valid = write_squad(tmp_path / "valid.json", [(*row[:3], "1889") for row in rows(range(700, 710))])
    settings = ("--init", transformer, "--learning-rate", 0.01, "--epochs", 6, "--valid", valid)
    assert ansptr("run", train, "--teacher", "starter", "--out", "m", *settings).json["exact_match"] == 100
    assert "--overwrite" in ansptr("run", train, "--out", "m", *settings).error  # it is another run


def test_a_teacher_must_be_a_reader_of_span_questions(ansptr, tmp_path):
    rows = [{"question": f"Why {n}?", "candidates": ["a", "b"], "answer": "a"} for n in range(9)]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    assert "is for span questions" in ansptr("run", "rows.json", "--teacher", "starter").error
    (tmp_path / "faq.csv").write_text("question,answer\nWhy?,Because.\nWhen?,Today.\n")
    assert "is for span questions" in ansptr("run", "faq.csv", "--teacher", "starter").error
    assert "absent: not found" in ansptr("run", SAMPLE_TRAIN, "--teacher", "absent", "--out", "m").error


def test_a_fused_step_is_the_plain_one_and_frozen_embeddings_stay(taught, tmp_path, transformer):
    plan = plan_run(taught, tmp_path, None, None, {"dropout": 0.0, "freeze_embeddings": True})
    batches, graph, moments = SpanBatches(taught, plan.recipe, has_null=True), build_graph(plan.model), []
    for compiled in (Compiled.NOTHING, Compiled.PARTS):
        load_weights(graph, transformer)
        table, stepper = (
            graph.pieces.embeddings.numpy(),
            Stepper(graph, plan.recipe, Strategy(), False, batches.targets),
        )
        loss = stepper(batches.build(batches.epoch(0)[0], 0, stepper.split, 1, compiled), 0.01, compiled)
        moments.append(
            np.concatenate([[loss], *(v.numpy().ravel() for v in stepper.optimizer.variables[2:])])
        )
        np.testing.assert_array_equal(graph.pieces.embeddings.numpy(), table)
    np.testing.assert_allclose(*moments, rtol=1e-3, atol=1e-6)


def test_float_weights_are_recovered_from_int8(taught, tmp_path, transformer):
    graph = build_graph(plan_run(taught, tmp_path, None, None, {}).model)
    load_weights(graph, transformer)
    shutil.copy(transformer / ONNX_GRAPH, tmp_path)
    recovered = recovered_weights(tmp_path / ONNX_GRAPH)
    for weight in graph.weights:
        exact = weight.numpy()
        np.testing.assert_allclose(
            recovered[weight.path.partition("/")[2]], exact, atol=np.abs(exact).max() / 125
        )
