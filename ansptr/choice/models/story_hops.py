"""`story-hops`: the question is rewritten by each sentence in turn (Seo et al., arXiv 1606.04582).

A text's code is the sum of its words' vectors, weighted by their places. For sentence x_t and query q_t,

    z_t = sigmoid(w_z (x_t * q_t) + b_z)        r_t = sigmoid(w_r (x_t * q_t) + b_r)
    h_t = z_t r_t tanh(W [x_t ; q_t ; x_t * q_t] + b) + (1 - z_t) h_{t-1}

A hop runs both ways, and its two h_t add up to the next hop's q_t. The last runs forwards, without r.
The product inside the tanh is not the paper's. It lets a state say yes or no.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.choice.views import NO_CHOICE
from ansptr.training.model import Forward, Tensors
from ansptr.training.recipe import Recipe

if TYPE_CHECKING:
    from ansptr.training.graph import Graph

HOPS = 2
_FROZEN_SCALE = 0.1  # the learned vectors lead, as they start apart for words of one kind
_LEARNED_SCALE = 8.0
_SMALL_SET = 1000  # questions
_MOST_SLOWING = 4


@dataclass(frozen=True, kw_only=True)
class StoryHops(ChoiceModel):
    name = "story-hops"
    recipe = ChoiceRecipe(
        learning_rate=0.006, weight_decay=0.3, batch_size=32, epochs=5, candidates=512, least_steps=3000
    )
    view = "memory"
    two_towers = True

    learned_words: int = 2000
    learned_dimension: int = 64

    def recipe_from_scratch(self, questions: int) -> Recipe:
        """A high rate stops it learning a small set by heart, but only unsettles it on a large one."""
        slowing = min(_MOST_SLOWING, max(1, questions / _SMALL_SET))
        return replace(self.recipe, learning_rate=self.recipe.learning_rate / slowing)

    def define(self, graph: "Graph") -> Forward:
        from keras import initializers, ops
        from keras.layers import Dense

        from ansptr.layers import Dropout
        from ansptr.layers.choices import by_choice, tower_outputs
        from ansptr.layers.ops import swap
        from ansptr.layers.query_reduction import position_encode, survival

        project_words, project_answers = (
            graph.add(Dense(self.hidden, use_bias=False, name=f"project_{name}"))
            for name in ("words", "answers")
        )
        gates = graph.add(Dense(3, bias_initializer=initializers.Constant([-2.5, 0, 0]), name="gates"))
        rewrite = graph.add(Dense(self.hidden, "tanh", name="rewrite"))
        direct = graph.add(Dense(self.hidden, use_bias=False, kernel_initializer="zeros", name="direct"))

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            scaled = _FROZEN_SCALE / _LEARNED_SCALE * inputs["word_vectors"]
            words = _LEARNED_SCALE * graph.words(scaled, inputs["word_ranks"])
            table = project_words(words)
            question, sentences = (
                position_encode(table, inputs[name]) for name in ("questions", "sentences")
            )
            story = swap(drop(swap(by_choice(sentences, inputs["story"]))))  # (batch, sentence, hidden)
            real = ops.cast(inputs["story"] != NO_CHOICE, "float32")
            query = question[:, None] + ops.zeros_like(story)
            for hop in range(HOPS):
                agreement = story * query
                update, forwards, backwards = ops.unstack(gates(agreement), axis=-1)
                rewritten = rewrite(ops.concatenate([story, query, agreement], -1))
                written = (ops.sigmoid(update) * real)[..., None] * rewritten
                log_kept = -ops.softplus(update) * real
                if hop < HOPS - 1:
                    mix = survival(log_kept, False) * ops.sigmoid(forwards)[:, None]
                    mix += survival(log_kept, True) * ops.sigmoid(backwards)[:, None]
                    query = ops.matmul(mix, written)
            to_the_end = ops.exp(ops.sum(log_kept, 1, keepdims=True) - ops.cumsum(log_kept, 1))
            state = ops.sum(to_the_end[..., None] * written, 1) + direct(question)
            answers = position_encode(project_answers(words), inputs["candidates"])
            return tower_outputs(state, answers, inputs["choices"])

        return forward
