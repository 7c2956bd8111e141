"""The shapes in which programs hand a reader their questions, and take its answers."""

import json
import multiprocessing
import pickle
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from conftest import python, with_package, write_checkpoint

import ansptr
from ansptr import InputError

QUESTION, FACT = "When was the Eiffel Tower completed?", "The Eiffel Tower was completed in 1889."
ROW = {"question": QUESTION, "context": FACT}


@pytest.mark.parametrize(
    "rows",
    [
        [ROW],
        [{"id": 7, "Context": FACT, "Question": QUESTION}],
        [[QUESTION, FACT]],
        [namedtuple("Row", "context question")(FACT, QUESTION)],
        pd.DataFrame([ROW])[["context", "question"]],
        [pd.Series(ROW)[::-1]],
        pd.DataFrame([ROW]).to_numpy(),
    ],
)
def test_a_batch_may_be_rows(starter, rows):
    assert [answers[0].text for answers in starter.answer_batch(rows)] == ["1889"]


@pytest.mark.parametrize(
    "rows", [ROW, ["ab"], (QUESTION, FACT), [{QUESTION, FACT}], [{"question": "Why?"}], [(1,)]]
)
def test_what_is_not_a_batch_is_refused(starter, rows):
    with pytest.raises(InputError, match=r"expected a list|no 'context'"):
        starter.answer_batch(rows)


def test_answers_turn_into_json_and_tables(starter):
    [best] = answers = starter.answer(QUESTION, FACT)
    assert json.loads(json.dumps(answers)) == [{"text": "1889", "start": 34, "end": 38, "score": best.score}]
    assert pd.DataFrame(answers).text.tolist() == ["1889"]
    assert {pickle.loads(pickle.dumps(best))} == {best}


def test_it_is_called_as_the_transformers_pipeline_was(starter):
    one = {
        "answer": "1889",
        "start": 34,
        "end": 38,
        "score": pytest.approx(starter.answer(QUESTION, FACT)[0].score),
    }
    assert starter(**ROW) == starter(ROW) == starter(QUESTION, FACT) == starter([ROW], doc_stride=128) == one
    assert starter(question=[QUESTION] * 2, context=FACT) == starter([ROW, ROW]) == [one, one]
    assert [len(each) for each in starter(question=[QUESTION] * 2, context=[FACT] * 2, top_k=3)] == [3, 3]
    asked = {"question": "What was completed in 1889?", "context": FACT}
    assert " " in starter(**asked)["answer"]
    assert " " not in starter(**asked, max_answer_len=1)["answer"]
    assert starter(**ROW, handle_impossible_answer=True) == one
    absent = starter(question=QUESTION, context="Bees make wax and honey.", handle_impossible_answer=True)
    assert (absent["answer"], absent["end"], absent["score"] > 0.9) == ("", 0, True)
    with pytest.raises(InputError, match="2 questions, but 1 contexts"):
        starter(question=[QUESTION] * 2, context=[FACT])


def test_a_hub_name_is_imported_once(tmp_path, monkeypatch, caplog):
    (repository := tmp_path / "hub/models--team--tiny").joinpath("snapshots").mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit := "0" * 40)
    write_checkpoint(repository / "snapshots" / commit, "bert")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        assert ansptr.Reader.load("team/tiny")(**ROW)["answer"] in FACT
    assert caplog.text.count("First use") == 1
    with pytest.raises(InputError, match="team/other: not found here"):
        ansptr.Reader.load("team/other")
    for folder in ("hub/typo", "saved_models/typo"):  # which are not looked up
        with pytest.raises(InputError, match="not found; expected a model folder"):
            ansptr.Reader.load(folder)


def test_a_huge_top_k_gives_all_that_there_are(starter):
    assert starter.answer(QUESTION, FACT, 10**30) == starter.answer(QUESTION, FACT, 100)


@pytest.mark.parametrize(
    ("question", "context", "answer"),
    [
        ("What was the growth rate?", "Growth in the third quarter was -2.4%, the worst in years.", "-2.4%"),
        (
            "Where are settings kept?",
            "Settings are kept in config/site.yaml, beside the logs.",
            "config/site.yaml",
        ),
    ],
)
def test_an_answer_is_a_whole_value(starter, question, context, answer):
    best, *others = starter.answer(question, context, top_k=20)
    assert best.text == answer
    assert all(other.end <= best.start or best.end <= other.start for other in others)


def test_threads_share_a_reader(starter):
    pairs = [(QUESTION, FACT.replace("1889", str(year))) for year in range(1850, 1890)]
    with ThreadPoolExecutor(8) as pool:
        found = [answers[0].text for answers in pool.map(starter.answer, *zip(*pairs, strict=True))]
    assert found == [str(year) for year in range(1850, 1890)]


@pytest.mark.parametrize("method", ["spawn", "forkserver", "fork"])
def test_a_reader_can_be_passed_to_another_process(starter, method):
    starter.answer(QUESTION, FACT)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(starter.answer, (QUESTION, FACT)).get(60)[0].text == "1889"


def test_a_program_that_imports_nltk_later_gets_all_of_it(tmp_path):
    program = """
import sys, ansptr.span.reader
assert "scipy" not in sys.modules
import scipy.stats
from nltk.metrics.association import fisher_exact
assert fisher_exact is scipy.stats.fisher_exact
"""
    outcome = python("-c", program, cwd=tmp_path, env=with_package())
    assert outcome.code == 0, outcome.err
