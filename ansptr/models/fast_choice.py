"""`fast-choice`: `fast-match` reads the story once, or else looks for the answer in each candidate."""

import keras
from keras import layers, ops

from ansptr.choice.evidence import PAIR_EVIDENCE, PLACE_KINDS, STORY_FEATURES
from ansptr.layers.dropout import Dropout
from ansptr.layers.ops import Tensor, masked_max
from ansptr.models.architecture import Architecture
from ansptr.models.choice_model import ChoiceModel, by_choice, only_choices
from ansptr.models.fast_match import FastMatch, Pointed

# The few weights that combine the evidence must move much further in a run than the reader's.
_HEAD_SPEED = 100.0
_TEMPERATURES = (1.0, 3.0)
# Where they start: round figures from MCTest's training files, so that a few dozen questions are enough.
_READER_PRIOR = 2.5
_STORY_PRIOR = {
    "both in 2 sentences": 2,
    "both in 3 sentences": 2,
    "word pairs": 1,
    "window": 4,
    "distance": -1,
}
_NEGATED_PRIOR = {"both in 2 sentences": -2, "both in 3 sentences": -2, "anywhere": -2}


class FastChoice(ChoiceModel, FastMatch):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.judge = layers.Dense(1, use_bias=False, kernel_initializer="zeros", name="judge")
        self.weigh_pair = _head([0.4, 0.4] + [0.0] * PAIR_EVIDENCE, "weigh_pair")
        by_reader = [_READER_PRIOR] + [0.0] * (PLACE_KINDS * len(_TEMPERATURES) - 1)
        by_words = [prior.get(name, 0) for prior in (_STORY_PRIOR, _NEGATED_PRIOR) for name in STORY_FEATURES]
        self.weigh_story = _head([*by_reader, *by_words], "weigh_story")

    def call(self, inputs: dict[str, Tensor], seed: Tensor | None = None) -> dict[str, Tensor]:
        read = self.point(inputs, Dropout(self.architecture.dropout, seed))
        has_story = inputs["has_story"][:, None, None]
        scores = ops.where(has_story, self._by_story(read, inputs), self._by_itself(read, inputs))
        return {"scores": only_choices(ops.squeeze(scores, -1), inputs["choices"])}

    def _by_itself(self, read: Pointed, inputs: dict[str, Tensor]) -> Tensor:
        """(batch, k, 1). A reader's logits add up to the odds that its passage holds the answer."""
        odds = [ops.logsumexp(logits, 1, keepdims=True) for logits in (read.start, read.end)]
        # An empty candidate has only masked logits.
        evidence = ops.concatenate([ops.maximum(ops.concatenate(odds, -1), -50.0), inputs["evidence"]], -1)
        scores = _HEAD_SPEED * self.weigh_pair(evidence) + self.judge(
            masked_max(read.states, inputs["passage_mask"])
        )
        return by_choice(scores, inputs["choices"])

    def _by_story(self, read: Pointed, inputs: dict[str, Tensor]) -> Tensor:
        """(batch, k, 1), from how much of the reader's probability falls on each candidate's words."""
        start, end = (by_choice(logits, inputs["choices"][:, 0]) for logits in (read.start, read.end))
        focus = [(ops.softmax(start / t) + ops.softmax(end / t))[:, None, None] for t in _TEMPERATURES]
        support = ops.concatenate([ops.sum(inputs["story_places"] * each, -1) for each in focus], -1)
        evidence = ops.concatenate([ops.sqrt(support + 1e-4), inputs["story_evidence"]], -1)
        return _HEAD_SPEED * self.weigh_story(evidence)


def _head(prior: list[float], name: str) -> keras.Layer:
    start = keras.initializers.Constant([[weight / _HEAD_SPEED] for weight in prior])
    return layers.Dense(1, use_bias=False, kernel_initializer=start, name=name)
