import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansptr.span.decode import best_spans, hedged


@given(st.integers(1, 25), st.integers(1, 8), st.booleans(), st.integers(0, 1000))
def test_spans_are_those_of_an_exhaustive_greedy_search(length, longest, has_null, seed):
    logits = np.random.default_rng(seed).normal(0, 3, (2, length))
    start, end = np.exp(logits) / (np.exp(logits).sum(1, keepdims=True) + has_null)
    spans = [(start[s] * end[e], s, e) for s in range(length) for e in range(s, min(length, s + longest))]
    expected = []
    for probability, first, last in sorted(spans, reverse=True):
        if all(last < s or e < first for s, e, *_ in expected):
            beats_null = not has_null or logits[0, first] + logits[1, last] > 0
            expected.append((first, last, pytest.approx(probability), beats_null))
    assert list(best_spans(logits, longest, has_null)) == expected


def test_hedging_takes_the_span_that_overlaps_the_likely_ones_most():
    def first_and_last(ends):
        logits = np.log([[1, 1e-9, 1e-9, 1e-9], ends])
        return hedged(next(best_spans(logits, 4, False)), logits, 4)[:2]

    assert first_and_last([0.36, 1e-9, 0.33, 0.31]) == (0, 2)
    assert first_and_last([0.9, 1e-9, 0.05, 0.05]) == (0, 0)
