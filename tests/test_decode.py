import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansptr.span.decode import best_spans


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
