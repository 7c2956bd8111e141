"""`fast-choice`: `fast-match` reads the story once, or else looks for the answer in each candidate."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ansptr.choice.evidence import PAIR_EVIDENCE, PLACE_KINDS, STORY_FEATURES
from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.span.models.fast_match import FastMatch, FastReader
from ansptr.training.model import Forward, Tensor, Tensors
from ansptr.training.recipe import Recipe

if TYPE_CHECKING:
    from ansptr.training.graph import Graph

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
_FROM_SCRATCH_RATE = 0.002


@dataclass(frozen=True, kw_only=True)
class FastChoice(FastReader, ChoiceModel):
    name = "fast-choice"
    recipe = ChoiceRecipe(learning_rate=0.0003, batch_size=16, epochs=2, candidates=8, least_steps=40)
    view = "matching"
    continues = FastMatch.name

    def recipe_from_scratch(self, questions: int) -> Recipe:
        return replace(self.recipe, learning_rate=_FROM_SCRATCH_RATE)

    def recipe_for_fine_tuning(self) -> Recipe:
        return self.recipe

    def define(self, graph: Graph) -> Forward:
        from keras import initializers, layers, ops

        from ansptr.layers import Dropout
        from ansptr.layers.choices import by_choice, only_choices
        from ansptr.layers.ops import masked_max

        def head(prior: list[float], name: str) -> layers.Dense:
            start = initializers.Constant([[weight / _HEAD_SPEED] for weight in prior])
            return graph.add(layers.Dense(1, use_bias=False, kernel_initializer=start, name=name))

        reader = super().define(graph)
        judge = graph.add(layers.Dense(1, use_bias=False, kernel_initializer="zeros", name="judge"))
        weigh_pair = head([0.4, 0.4] + [0.0] * PAIR_EVIDENCE, "weigh_pair")
        by_reader = [_READER_PRIOR] + [0.0] * (PLACE_KINDS * len(_TEMPERATURES) - 1)
        by_words = [prior.get(name, 0) for prior in (_STORY_PRIOR, _NEGATED_PRIOR) for name in STORY_FEATURES]
        weigh_story = head([*by_reader, *by_words], "weigh_story")

        def by_itself(logits: list[Tensor], states: Tensor, inputs: Tensors) -> Tensor:
            """(batch, k, 1). A reader's logits add up to the odds that its passage holds the answer."""
            odds = ops.concatenate([ops.logsumexp(side, 1, keepdims=True) for side in logits], -1)
            # An empty candidate has only masked logits.
            evidence = ops.concatenate([ops.maximum(odds, -50.0), inputs["evidence"]], -1)
            scores = _HEAD_SPEED * weigh_pair(evidence) + judge(masked_max(states, inputs["passage_mask"]))
            return by_choice(scores, inputs["choices"])

        def by_story(logits: list[Tensor], inputs: Tensors) -> Tensor:
            """(batch, k, 1), from how much of the reader's probability falls on each candidate's words."""
            start, end = (by_choice(side, inputs["choices"][:, 0]) for side in logits)
            focus = [(ops.softmax(start / t) + ops.softmax(end / t))[:, None, None] for t in _TEMPERATURES]
            support = ops.concatenate([ops.sum(inputs["story_places"] * each, -1) for each in focus], -1)
            evidence = ops.concatenate([ops.sqrt(support + 1e-4), inputs["story_evidence"]], -1)
            return _HEAD_SPEED * weigh_story(evidence)

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            read = reader(inputs, drop)
            logits, has_story = [read["start_logits"], read["end_logits"]], inputs["has_story"][:, None, None]
            scores = ops.where(has_story, by_story(logits, inputs), by_itself(logits, read["states"], inputs))
            return {"scores": only_choices(ops.squeeze(scores, -1), inputs["choices"])}

        return forward
