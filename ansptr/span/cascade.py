"""A fast reader reads everything; a slow one reads only where the answer could be."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ansptr.span.decode import best_spans, log_probabilities
from ansptr.span.logits import Decoding, LogitSource, Pairs
from ansptr.store.builtin import STARTER
from ansptr.store.files import Array
from ansptr.text.passages import sentence_ends
from ansptr.text.tokens import Tokens

FIRST_STAGE = "first"  # its folder's name inside a cascade's

_LONGEST_SENTENCE = 128  # tokens; text without full stops is cut into these
_MOST_KEPT = 320  # tokens, so that the slow reader's time does not grow with the context
_MOST_CHARACTERS = 2500  # in those tokens; beyond it the longest lose their ends, as each is many pieces
_UNREAD = -100.0  # sentences that were left out rank last, in the fast reader's order


class Thresholds(NamedTuple):
    """Chosen on the articles that the starter's training held out, by benchmarks/cascade_thresholds.py."""

    sure: float = 0.9  # from this probability up, the fast reader's answer stands
    worth: float = 0.0003  # a sentence is read if it holds this much probability for each of its tokens
    blend: float = 0.0  # the fast reader's share in choosing among the tokens that both have read
    caution: float = 0.0  # taken off the slow reader's logits, which favours "not here"


@dataclass(frozen=True)
class Cascade:
    fast: LogitSource
    slow: LogitSource
    thresholds: Thresholds

    @property
    def decoding(self) -> Decoding:
        return self.slow.decoding

    def logits(self, asked: Pairs, abstain: bool) -> list[Array]:
        sure, worth, blend, caution = self.thresholds
        found = self.fast.logits(asked, abstain)
        contexts = {context for _, context in asked.pairs}
        sentences = {c: sentence_starts(asked.texts[c], asked.tokens.spans_of(c)) for c in contexts}
        # The fast reader is as sure of a question that has no answer, so it cannot settle those.
        kept = {
            i: tokens_to_read(found[i], sentences[context], worth)
            for i, (_, context) in enumerate(asked.pairs)
            if abstain or top_probability(found[i], self.fast.decoding) < sure
        }
        if kept:
            read = self.slow.logits(excerpts(asked, kept), abstain)
            for (i, places), logits in zip(kept.items(), read, strict=True):
                first = log_probabilities(found[i], has_null=False)
                found[i] = first + _UNREAD
                found[i][:, places] = blended(logits - caution, first[:, places], blend)
        return found


def first_stage(cascade: Path) -> Path:
    """`compact` is installed beside the starter, and so holds no copy of it."""
    return cascade / FIRST_STAGE if (cascade / FIRST_STAGE).exists() else STARTER


def blended(slow: Array, fast: Array, share: float) -> Array:
    """The slow reader alone still says how likely it is that there is an answer."""
    mixed = log_probabilities((1 - share) * slow + share * fast, has_null=False)
    return np.asarray(mixed + np.logaddexp.reduce(slow, axis=1, keepdims=True))


def top_probability(logits: Array, decoding: Decoding) -> float:
    return next(best_spans(logits, decoding.max_answer_tokens, decoding.has_null)).probability


def sentence_starts(text: str, spans: Array) -> Array:
    """The first token of each sentence."""
    begins = np.zeros(len(spans) + 1, bool)
    begins[[0, *spans[:, 0].searchsorted(sentence_ends(text))]] = True
    places = np.arange(len(spans))
    since_start = places - np.maximum.accumulate(places * begins[:-1])
    return np.flatnonzero(since_start % _LONGEST_SENTENCE == 0)


def tokens_to_read(logits: Array, starts: Array, worth: float) -> Array:
    """The tokens of the likeliest sentence, and of the others that are worth their length."""
    lengths = np.diff(starts, append=logits.shape[1])
    held = np.add.reduceat(np.exp(log_probabilities(logits, has_null=False)), starts, axis=1).max(axis=0)
    order = np.argsort(-held, kind="stable")
    order = order[(held[order] >= worth * lengths[order]) | (order == order[0])]
    chosen = np.zeros(len(starts), bool)
    chosen[order[lengths[order].cumsum() <= _MOST_KEPT]] = True
    return np.flatnonzero(np.repeat(chosen, lengths))


def excerpts(asked: Pairs, kept: dict[int, Array]) -> Pairs:
    """For these pairs, the question and a context of only these tokens."""
    texts, ids, spans = [], [], []
    for i, places in kept.items():
        question, context = asked.pairs[i]
        for text, chosen in ((question, np.arange(len(asked.tokens.ids_of(question)))), (context, places)):
            joined, moved = _join(asked.texts[text], asked.tokens.spans_of(text), chosen)
            texts.append(joined)
            ids.append(asked.tokens.ids_of(text)[chosen])
            spans.append(moved)
    bounds = np.cumsum([0, *map(len, ids)])
    tokens = Tokens(asked.tokens.words, np.concatenate(ids), np.concatenate(spans), bounds)
    return Pairs(texts, tokens, [(i, i + 1) for i in range(0, len(texts), 2)])


def _join(text: str, spans: Array, chosen: Array) -> tuple[str, Array]:
    """These tokens with one space wherever the text has anything between them, and their new spans."""
    starts, ends = spans[chosen].T
    spaced = np.append(False, starts[1:] > ends[:-1])
    longest = _MOST_CHARACTERS // 8
    while np.minimum(ends - starts, longest).sum() > _MOST_CHARACTERS:
        longest //= 2
    ends = np.minimum(ends, starts + longest)
    parts = zip(spaced.tolist(), starts.tolist(), ends.tolist(), strict=True)
    joined = "".join(" " * space + text[start:end] for space, start, end in parts)
    new_ends = (ends - starts + spaced).cumsum()
    return joined, np.column_stack([new_ends - (ends - starts), new_ends])
