"""What shared words alone say for a candidate. A few hundred questions are enough to weigh it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ansptr.store.files import Array
from ansptr.text.tokens import PADDING
from ansptr.vocabulary.features import Inputs
from ansptr.vocabulary.vectors import unit_length
from ansptr.vocabulary.word_facts import WordFacts

PAIR_EVIDENCE = 4
STORY_FEATURES = (
    *(f"both {where}" for where in ("adjacent", "near", "in 1 sentence", "in 2 sentences", "in 3 sentences")),
    *(f"either {where}" for where in ("adjacent", "in 1 sentence", "in 3 sentences")),
    "anywhere",
    "word pairs",
    "repeats the question",
    "length",
    "window",
    "distance",
)
STORY_EVIDENCE = 2 * len(STORY_FEATURES)  # then again, for a question with a negation
PLACE_KINDS = 3

_UNLIKE, _ALIKE = 0.3, 0.8  # cosines between which a word counts as part of a match
_REACHES = (3.0, 10.0)  # tokens


class StoryEvidence(NamedTuple):
    features: Array  # (candidate, STORY_EVIDENCE)
    places: Array  # (candidate, PLACE_KINDS, story): how much of it is at, near, and in the sentence of


def pair_evidence(inputs: Inputs) -> Array:
    """(pair, PAIR_EVIDENCE): how much of the question the candidate has, and its length."""
    *_, same_word, same_stem, _, weights = np.moveaxis(inputs["question_features"], -1, 0)
    directions = (unit_length(inputs[f"{side}_vectors"]) for side in ("question", "passage"))
    alike = _likeness(next(directions) @ next(directions).transpose(0, 2, 1)).max(2)
    covered = [(weights * found).sum(1) for found in (same_word, same_stem, np.maximum(alike, same_stem))]
    return np.column_stack([*covered, np.log1p(inputs["passage_mask"].sum(1)) / 4]).astype(np.float32)


def story_evidence(
    table: WordFacts, sentences: Sequence[Array], question: Array, candidates: Array
) -> StoryEvidence:
    """`candidates` is (candidate, token), padded."""
    story = np.concatenate(sentences)
    lengths = np.array([len(sentence) for sentence in sentences])
    in_question = np.isin(table.stem_ids[candidates], table.stem_ids[question])
    asked, asked_weights = _matches(table, question[None], story, np.zeros((1, len(question)), bool))
    offered, weights = _matches(table, candidates, story, in_question)

    def covered(matches: Array, weights: Array) -> list[Array]:
        """Each (text, place): the share of the text that is around there."""
        by_sentence = [np.maximum.reduceat(matches, lengths.cumsum() - lengths, axis=-1)]
        for _ in range(2):  # with the sentence before, and the one before that
            wider = by_sentence[-1].copy()
            wider[..., 1:] = np.maximum(wider[..., 1:], by_sentence[-1][..., :-1])
            by_sentence.append(wider)
        around = (*(_fade(matches, reach) for reach in _REACHES), *by_sentence)
        return [np.einsum("cw,cwp->cp", weights, found) for found in around]

    of_question, of_candidates = covered(asked, asked_weights), covered(offered, weights)
    features = [(q * c).max(1) for q, c in zip(of_question, of_candidates, strict=True)]
    features += [(q + c).max(1) / 2 for q, c in zip(of_question[::2], of_candidates[::2], strict=True)]
    real = candidates != PADDING
    pairs_found = (offered[:, :-1, :-1] * offered[:, 1:, 1:]).max(2, initial=0).sum(1)
    window, distance = sliding_window(table, story, question, candidates)
    features += [
        (weights * offered.max(2)).sum(1),
        (pairs_found + 0.5) / np.maximum(real.sum(1), 1),
        (in_question & real).sum(1) / np.maximum(real.sum(1), 1),
        np.log1p(real.sum(1)) / 2,
        0.2 * window,
        distance,
    ]
    plain = np.column_stack(features)
    # "Which of these did not ..." asks for the candidate with the least support.
    negated = table.negates[question].any()
    at = (weights[:, :, None] * offered).max(1) / np.maximum(weights.max(1, keepdims=True), 1e-6)
    places = np.stack([at * of_candidates[1], of_candidates[0], np.repeat(of_candidates[2], lengths, 1)], 1)
    return StoryEvidence(np.hstack([plain, plain * negated]), places)


def sliding_window(table: WordFacts, story: Array, question: Array, candidates: Array) -> tuple[Array, Array]:
    """The two terms of MCTest's baseline (Richardson et al., 2013), for each candidate.

    The first is the best sum of log(1 + 1 / count) over the story's words that are in the question or
    the candidate, in a window as long as those are many. The second is the least distance from a question
    word to a candidate word, over the story's length; stop words do not count there.
    """
    words, asked = table.stem_ids[story], table.stem_ids[question]
    _, kinds, counts = np.unique(words, return_inverse=True, return_counts=True)
    information = np.log1p(1 / counts[kinds])
    telling, is_asked = ~(table.is_stop_word[story] | table.is_punctuation[story]), np.isin(words, asked)
    question_places = np.flatnonzero(telling & is_asked)
    best, distances = np.zeros(len(candidates)), np.ones(len(candidates))
    for i, candidate in enumerate(candidates):
        wanted = np.union1d(asked, table.stem_ids[candidate[candidate != PADDING]])
        found = np.isin(words, wanted)
        best[i] = np.convolve(information * found, np.ones(len(wanted))).max()
        places = np.flatnonzero(telling & found & ~is_asked)
        if len(places) and len(question_places):
            after = question_places.searchsorted(places)
            nearest = question_places[np.clip([after - 1, after], 0, len(question_places) - 1)]
            distances[i] = np.abs(nearest - places).min() / (len(story) - 1)
    return best, distances


def _matches(table: WordFacts, texts: Array, story: Array, discounted: Array) -> tuple[Array, Array]:
    """(text, word, place) likeness to the story's words, and (text, word) weights that sum to 1."""
    same = table.stem_ids[texts][:, :, None] == table.stem_ids[story]
    alike = _likeness(unit_length(table.vectors[texts]) @ unit_length(table.vectors[story]).T)
    information = np.log1p(1 / np.maximum(same.sum(2), 1))
    weights = table.rarity[texts] * information * np.where(discounted, 0.1, 1) * (texts != PADDING)
    weights *= ~table.is_punctuation[texts]
    return np.maximum(same, alike), weights / np.maximum(weights.sum(1, keepdims=True), 1e-6)


def _fade(matches: Array, reach: float) -> Array:
    """At each place, the best match anywhere, reduced by exp(-distance / reach)."""
    slope = np.arange(matches.shape[-1]) / reach
    logs = np.log(matches + 1e-30)
    before = np.maximum.accumulate(logs + slope, axis=-1) - slope
    after = np.maximum.accumulate((logs - slope)[..., ::-1], axis=-1)[..., ::-1] + slope
    return np.asarray(np.exp(np.maximum(before, after)))


def _likeness(cosines: Array) -> Array:
    return np.asarray(np.clip((cosines - _UNLIKE) / (_ALIKE - _UNLIKE), 0, 1))
