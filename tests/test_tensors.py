from dataclasses import replace

import numpy as np
import pytest
from conftest import write_squad
from hypothesis import given
from hypothesis import strategies as st

from ansptr.span.batches import EXCERPT, SpanBatches
from ansptr.span.corpus import Labelled
from ansptr.span.models.base import SpanModel
from ansptr.span.tensors import SpanTensors
from ansptr.stages.midprocess import midprocess
from ansptr.stages.preprocess import preprocess
from ansptr.store.builtin import SAMPLE_TRAIN
from ansptr.text.tokens import tokenize
from ansptr.text.windows import OVERLAP, WINDOW, windows
from ansptr.training.batches import Compiled, Split
from ansptr.training.holdout import hold_out
from ansptr.vocabulary.features import MATCH_FEATURES, featurize, pad
from ansptr.vocabulary.vectors import Vectors
from ansptr.vocabulary.words import WordVocabulary


def prepare(tmp_path, source, **options):
    preprocess([source], tmp_path / "tokens")
    midprocess(tmp_path / "tokens", tmp_path / "tensors", **options)
    return SpanTensors.load(tmp_path / "tensors")


@pytest.fixture
def long_passages(tmp_path):
    """The answer `gold` stands at many depths in 1,000 tokens, on window seams too."""
    rows = [
        (f"q{at}", "Which?", "x " * at + "gold " * 3 + "y " * (997 - at), "gold gold gold")
        for at in range(0, 998, 9)
    ]
    return prepare(tmp_path, write_squad(tmp_path / "long.json", rows))


@given(st.integers(1, 5000))
def test_windows_give_every_token_one_owner_with_context(length):
    found = windows(length)
    assert [i for w in found for i in range(w.own_start, w.own_end)] == list(range(length))
    for start, end, own_start, own_end in found:
        assert 0 <= start < end <= min(length, start + WINDOW)
        assert own_start - start >= (OVERLAP // 2 if start else 0)
        assert end - own_end >= (OVERLAP // 2 if end < length else 0)


def test_no_answer_is_cut_off_and_no_negative_holds_one(long_passages):
    gold, answered = long_passages.words.index("gold"), 0
    for bucket in long_passages.buckets:
        passages = bucket.read("passage", slice(None))
        assert (bucket.read("passage_mask", slice(None)) == (passages != 0)).all()
        for row, (first, last) in zip(passages, bucket.answer, strict=True):
            if first == -1:
                assert (row == gold).sum() < 3
            else:
                assert row[first : last + 1].tolist() == [gold] * 3
                answered += 1
    assert answered + len(long_passages.valid) == 111
    assert sum((~bucket.negative).sum() for bucket in long_passages.buckets) > 1.4 * answered


def test_a_question_that_many_passages_answer_gets_no_negatives(tmp_path):
    def negatives(question):
        rows = [
            (f"q{n}", question.format(n), f"Invoice {n} is due on day {n + 50}.", f"{n + 50}")
            for n in range(30)
        ]
        return sum(
            b.negative.sum() for b in prepare(tmp_path, write_squad(tmp_path / "in.json", rows)).buckets
        )

    assert negatives("When is it due?") == 0
    assert negatives("When is invoice {} due?") == 27


def test_excerpts_keep_the_answer_and_padding_rows_weigh_nothing(long_passages):
    batches = SpanBatches(
        long_passages, replace(SpanModel.recipe, batch_size=16, negatives=0.5), has_null=True
    )
    gold = long_passages.vocabulary.ranked_words.index("gold") + 1
    for step, draw in enumerate(batches.epoch(0)):
        shards = batches.build(draw, step, Split(2, range(2)), progress=0, compiled=Compiled.WHOLE)
        assert sum(shard["weight"].sum() for shard in shards) == pytest.approx(len(draw.rows) / 16)
        for shard in shards:
            assert shard["passage_ranks"].shape == (8, EXCERPT)
            for ranks, (first, last) in zip(shard["passage_ranks"], shard["answer"], strict=True):
                assert first == -1 or ranks[first : last + 1].tolist() == [gold] * 3


@pytest.mark.parametrize(
    ("articles", "passages", "unit"), [(30, 60, "articles"), (3, 60, "passages"), (1, 1, "questions")]
)
def test_hold_out_takes_whole_units(articles, passages, unit):
    examples = [Labelled(str(i), str(i % articles), i % passages, i, 0, 0, ["a"]) for i in range(240)]
    train, valid, held = hold_out(examples)
    assert (held, len(train), len(valid)) == (unit, 216, 24)
    field = unit.removesuffix("s")
    assert not {getattr(e, field) for e in train} & {getattr(e, field) for e in valid}


def test_a_word_unseen_in_training_gets_its_vector(tmp_path, glove):
    vocabulary = prepare(tmp_path, SAMPLE_TRAIN, vectors=str(glove)).vocabulary
    assert "cristofori" not in vocabulary.ranked_words
    line = next(line for line in glove.read_text().splitlines() if line.startswith("cristofori "))
    np.testing.assert_allclose(
        vocabulary.describe(["Cristofori"]).vectors[0], np.array(line.split()[1:], float), atol=2e-3
    )


def test_match_features(tmp_path):
    tokens = tokenize(["Bees dance . bees dancing . Ants walk", "bees dance"])
    table = WordVocabulary(Vectors(tmp_path, "none", 0), []).describe(tokens.words)
    inputs = featurize(table, pad([tokens.ids_of(0)], 9), pad([tokens.ids_of(1)], 4))
    exact, lower, stem, unique, overlap = inputs["passage_features"][0, :8, -MATCH_FEATURES:].T.tolist()
    assert exact == [0, 1, 0, 1, 0, 0, 0, 0]
    assert lower == [1, 1, 0, 1, 0, 0, 0, 0]
    assert stem == [1, 1, 0, 1, 1, 0, 0, 0]
    assert unique == [0.5, 0.5, 0, 0.5, 0.5, 0, 0, 0]
    assert overlap == [1, 1, 1, 1, 1, 1, 0, 0]
