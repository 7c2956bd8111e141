"""What users need from the built-in readers."""

import json
import random
from itertools import combinations

import numpy as np
import pytest
from conftest import write_squad
from hypothesis import given
from hypothesis import strategies as st

from ansptr import InputError, Reader
from ansptr.formats.read import read_dataset
from ansptr.span.decode import log_probabilities
from ansptr.span.logits import Pairs
from ansptr.span.reader import MAX_CONTEXT_CHARACTERS
from ansptr.span.scores import score_answer
from ansptr.store.builtin import SAMPLE_TEST, SAMPLE_TRAIN, STARTER
from ansptr.text.tokens import tokenize

EXAMPLES = read_dataset(SAMPLE_TRAIN).examples + read_dataset(SAMPLE_TEST).examples
PAIRS = [(example.question, example.context) for example in EXAMPLES]
QUESTION = "When was the Eiffel Tower completed?"
FACT = "The Eiffel Tower was completed in 1889."
AWKWARD = [
    "👩‍🚀",
    "😀",
    "e\u0301",
    "\r\n",
    "\n\n\n",
    "\u00a0",
    "“",
    "''",
    '"',
    "’s",
    "\ud83d",
    "\0",
    " tower",
    " 1889",
]


@pytest.fixture(scope="module", params=["starter", "transformer", "compact"])
def reader(request):
    found = request.getfixturevalue(request.param)
    return Reader.load(found) if request.param == "transformer" else found


def results(reader, pairs):
    best = [answers[0] for answers in reader.answer_batch(pairs)]
    exact, f1 = np.array([score_answer(a.text, e, False) for a, e in zip(best, EXAMPLES, strict=True)]).T
    return exact, f1, np.array([answer.score for answer in best])


def test_it_is_small():
    assert sum(path.stat().st_size for path in STARTER.rglob("*") if path.is_file()) < 20e6


def test_it_answers_well_and_its_scores_tell_right_from_wrong(starter):
    exact, f1, scores = results(starter, PAIRS)
    assert f1.mean() > 0.8
    assert abs(scores.mean() - f1.mean()) < 0.15
    assert scores[exact == 1].mean() > scores[exact == 0].mean() + 0.1


def test_it_answers_questions_as_people_type_them(starter):
    _, f1, _ = results(starter, [(question.lower().rstrip("?"), context) for question, context in PAIRS])
    assert f1.mean() > 0.8


@given(
    st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=20).map("".join), st.text(max_size=20)
)
def test_text_is_the_slice_between_the_offsets(reader, before, after):
    context = f"{before} {FACT} {after}"
    answers = reader.answer(QUESTION, context, top_k=4)
    assert answers
    for answer in answers:
        assert answer.text == context[answer.start : answer.end]
        assert answer.text.strip()
        assert 0 <= answer.score <= 1


@given(st.lists(st.sampled_from([*PAIRS, ("Why " * 90, FACT * 70), ("?", "a")]), min_size=2, max_size=5))
def test_an_answer_does_not_depend_on_its_batch(reader, pairs):
    [together], [alone] = reader.answer_batch(pairs)[0], reader.answer(*pairs[0])
    assert together.text == alone.text
    assert together.score == pytest.approx(alone.score, abs=1e-4)


def test_top_k_are_distinct_ordered_and_nested(reader):
    for eight, three in zip(
        reader.answer_batch(PAIRS[::9], 8), reader.answer_batch(PAIRS[::9], 3), strict=True
    ):
        assert len(eight) == 8
        assert three == eight[:3]
        assert all(
            a.score >= b.score and (a.end <= b.start or b.end <= a.start) for a, b in combinations(eight, 2)
        )


@pytest.mark.parametrize("place", [0, 1234, 3000])
def test_3000_irrelevant_sentences_do_not_outscore_the_answer(starter, place):
    sentences = sorted({f"{s.rstrip('.')}." for example in EXAMPLES for s in example.context.split(". ")})
    haystack = random.Random(place).choices(sentences, k=3000)
    haystack.insert(place, FACT)
    assert starter.answer(QUESTION, " ".join(haystack))[0].text == "1889"


def test_an_ensemble_multiplies_probabilities(ansptr, starter, transformer, tmp_path):
    texts = [QUESTION, FACT]
    asked = Pairs(texts, tokenize(texts), [(0, 1)])
    ensemble = Reader.load("starter", transformer)
    one, two, both = (
        log_probabilities(reader.source.logits(asked, False)[0], has_null=False)
        for reader in (starter, Reader.load(transformer), ensemble)
    )
    np.testing.assert_allclose(
        log_probabilities(one + two, False), log_probabilities(2 * both, False), atol=1e-4
    )
    assert ansptr("predict", SAMPLE_TEST, "out.json", "--model", "starter", "--model", transformer).code == 0
    last = EXAMPLES[-1]
    assert json.loads((tmp_path / "out.json").read_text())[last.id] == ensemble.answer(*PAIRS[-1])[0].text


def test_scores_compare_across_passages(starter):
    contexts = sorted({example.context for example in EXAMPLES})
    right, *wrong = starter.answer_batch((QUESTION, context) for context in [FACT, *contexts])
    *unrelated, near_miss = sorted(answers[0].score for answers in wrong)  # one dates a lighthouse tower
    assert right[0].score > max(near_miss, 0.9)
    assert max(unrelated) < 0.1


def test_one_bad_pair_does_not_spoil_a_batch(starter, caplog):
    pairs = [("", FACT), (QUESTION, FACT), (QUESTION, " \n"), ("why " * 600, FACT), (QUESTION, np.nan)]
    found = starter.answer_batch(pairs)
    assert [[answer.text for answer in answers] for answers in found] == [[], ["1889"], [], [], []]
    assert [answers.problem for answers in found[:3]] == [
        "the question is empty",
        None,
        "the context is empty",
    ]
    assert "Pair 3 has no answer: the question is over the limit" in caplog.text


@pytest.mark.parametrize(
    ("question", "size", "top_k", "cause"),
    [
        (" ", 1, 1, "question is empty"),
        ("Why?", MAX_CONTEXT_CHARACTERS + 1, 1, "limit"),
        ("Why?", 1, 0, "top_k"),
    ],
)
def test_a_bad_single_question_raises(starter, question, size, top_k, cause):
    with pytest.raises(InputError, match=cause):
        starter.answer(question, "a" * size, top_k)


def test_it_abstains_only_on_squad_2_or_when_asked(ansptr, starter, tmp_path):
    unrelated = EXAMPLES[0].context
    assert starter.answer(QUESTION, unrelated)
    assert starter.answer(QUESTION, unrelated, abstain=True) == []

    def predictions(version):
        rows = [
            ("here", QUESTION, FACT, "1889"),
            ("absent", QUESTION, unrelated, "wax"),
            ("blank", "", FACT, "x"),
        ]
        outcome = ansptr("predict", write_squad(tmp_path / "in.json", rows, version), "out.json")
        assert "with the model compact" in outcome.err
        assert "the question is empty: id blank" in outcome.err
        return json.loads((tmp_path / "out.json").read_text())

    assert predictions("v2.0") == {"here": "1889", "absent": "", "blank": ""}
    assert predictions("1.1")["absent"]


def test_fine_tuning_teaches_a_users_own_convention(ansptr, tmp_path):
    """These users ask for `ref` and mean the code after the word `ticket`."""

    def rows(numbers):
        for n in numbers:
            yield (
                f"q{n}",
                "ref",
                f"On day {n % 28} the customer raised ticket K{n}X about order {n * 7}.",
                f"K{n}X",
            )

    train, test = (write_squad(tmp_path / f"{n}.json", rows(range(n, n + 120))) for n in (100, 700))
    assert ansptr("predict", test, "before.json", "--model", "starter").code == 0
    before = ansptr("evaluate", test, "before.json").json["exact_match"]
    after = ansptr("run", train, "--test", test, "--init", "starter", "--out", "mine").json["exact_match"]
    assert before < 70
    assert after > 95
