"""From a passage's start and end logits to its best spans."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ansptr.store.files import Array

_HEDGE_EDGES = 6  # the likeliest starts, and ends


class Span(NamedTuple):
    first: int
    last: int
    probability: float
    beats_null: bool  # more likely than "the answer is not here"


def log_probabilities(logits: Array, has_null: bool) -> Array:
    """A log softmax over the tokens of (2, token) logits, for start and end.

    With `has_null` there is one more outcome, "not here", whose logit is 0. That fixed point makes
    logits comparable between windows and between passages.
    """
    logits = logits.astype(np.float64)
    null = 0.0 if has_null else -np.inf
    peak = np.maximum(logits.max(axis=1, keepdims=True), null)
    total = np.exp(logits - peak).sum(axis=1, keepdims=True) + np.exp(null - peak)
    return np.asarray(logits - peak - np.log(total))


def best_spans(logits: Array, max_tokens: int, has_null: bool) -> Iterator[Span]:
    """Spans that do not overlap, best first."""
    start, end = log_probabilities(logits, has_null)
    padded_end = np.concatenate([end, np.full(max_tokens - 1, -np.inf)])
    # The same as a sliding window's maximum, but reduced along the long axis, which NumPy does faster.
    best = start + sliding_window_view(padded_end, len(end)).max(axis=0)  # by first token
    stop = np.arange(len(start)) + max_tokens  # a span from here ends before this token
    while best[first := int(best.argmax())] > -np.inf:
        last = first + int(end[first : stop[first]].argmax())
        beats_null = not has_null or bool(logits[0, first] + logits[1, last] > 0)
        yield Span(first, last, float(np.exp(best[first])), beats_null)
        best[first : last + 1] = -np.inf
        for earlier in range(max(0, first - max_tokens + 1), first):
            if best[earlier] > -np.inf:
                stop[earlier] = min(stop[earlier], first)
                best[earlier] = start[earlier] + end[earlier : stop[earlier]].max()


def hedged(span: Span, logits: Array, max_tokens: int) -> Span:
    """Of the likely spans that overlap this one, the one with the best expected F1."""
    start, end = np.exp(log_probabilities(logits, has_null=False))
    low = max(0, span.last - max_tokens + 1)
    firsts = low + np.argsort(-start[low : span.last + 1])[:_HEDGE_EDGES]
    lasts = span.first + np.argsort(-end[span.first : span.first + max_tokens])[:_HEDGE_EDGES]
    pairs = [(a, b) for a in firsts for b in lasts if 0 <= b - a < max_tokens]
    first, last = np.array([(span.first, span.last)] * (not pairs) + pairs).T
    overlaps = np.maximum(np.minimum.outer(last, last) - np.maximum.outer(first, first) + 1, 0)
    f1 = 2 * overlaps / np.add.outer(last - first + 1, last - first + 1)
    best = (f1 @ (start[first] * end[last])).argmax()
    return span._replace(first=int(first[best]), last=int(last[best]))
