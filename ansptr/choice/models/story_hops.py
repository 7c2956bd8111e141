"""`story-hops`: the question is rewritten by each sentence in turn (Seo et al., arXiv 1606.04582).

A text's code is the sum of its words' vectors, weighted by their places. For sentence x_t and query q_t,

    u_t = tanh(W [x_t ; q_t ; x_t * q_t] + b)
    z_t = sigmoid(w_z (x_t * q_t) + v_z u_t + b_z)        r_t = sigmoid(w_r (x_t * q_t) + v_r u_t + b_r)
    h_t = z_t r_t u_t + (1 - z_t) h_{t-1}

A hop runs both ways, and its two h_t add up to the next hop's q_t. The last runs forwards, without r.
The product inside the tanh is not the paper's. It lets a state say yes or no.

Nor is what `word_links` turns on: v, and two more paths. Each sentence says S z_t u_t to those that share a
word with it (layers/word_links.py), and before a hop, q_t gains what sentence t has heard so far. At the end,
each sentence adds its words' vectors as an answer to the state, with the weight c z_t u_t.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Self

from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.choice.views import NO_CHOICE
from ansptr.training.model import Forward, Tensors
from ansptr.training.options import Option
from ansptr.training.recipe import Recipe

if TYPE_CHECKING:
    from ansptr.training.graph import Graph

_FROZEN_SCALE = 0.1  # the learned vectors lead, as they start apart for words of one kind
_LEARNED_SCALE = 8.0
_PLACE_SCALE = 3.0  # so that a shared word stands out before the stories are learnt by heart
_LINK_WIDTH = 16
_SMALL_SET = 1000  # questions
_LARGE_SET_RATE = 0.0015
_WITHOUT_LINKS = ChoiceRecipe(
    learning_rate=0.006, weight_decay=0.3, batch_size=32, epochs=5, candidates=512, least_steps=3000
)


@dataclass(frozen=True, kw_only=True)
class StoryHops(ChoiceModel):
    name = "story-hops"
    recipe = replace(_WITHOUT_LINKS, learning_rate=0.003, weight_decay=1.0, epochs=4, least_steps=1000)
    view = "memory"
    two_towers = True

    learned_words: int = 2000
    learned_dimension: int = 64
    hops: Annotated[int, Option(int, "story-hops' passes over the story", least=2)] = 3
    word_links: Annotated[bool, Option(bool, "story-hops' messages between texts that share a word")] = True

    def without_stories(self) -> Self:
        return replace(self, hops=2, word_links=False)

    def recipe_from_scratch(self, questions: int) -> Recipe:
        """A high rate stops it learning a small set by heart, but only unsettles it on a large one."""
        recipe = self.recipe if self.word_links else _WITHOUT_LINKS
        slowing = min(recipe.learning_rate / _LARGE_SET_RATE, max(1, questions / _SMALL_SET))
        steps = round(recipe.least_steps * (slowing if self.word_links else 1))
        return replace(recipe, learning_rate=recipe.learning_rate / slowing, least_steps=steps)

    def recipe_for_fine_tuning(self) -> Recipe:
        return _WITHOUT_LINKS.gentle()  # a stronger decay would wear away what it knows

    def define(self, graph: Graph) -> Forward:
        from keras import initializers, ops
        from keras.layers import Dense

        from ansptr.layers import Dropout
        from ansptr.layers.choices import by_choice, tower_outputs
        from ansptr.layers.ops import swap
        from ansptr.layers.query_reduction import position_encode, survival, word_weights
        from ansptr.layers.word_links import Mentions, WordLinks

        def linear(name: str, width: int, initializer: str = "glorot_uniform") -> Dense:
            return graph.add(Dense(width, use_bias=False, kernel_initializer=initializer, name=name))

        project_words, project_answers = (linear(f"project_{n}", self.hidden) for n in ("words", "answers"))
        gates = graph.add(Dense(3, bias_initializer=initializers.Constant([-2.5, 0, 0]), name="gates"))
        rewrite = graph.add(Dense(self.hidden, "tanh", name="rewrite"))
        direct = linear("direct", self.hidden, "zeros")
        if self.word_links:
            say, hear, weigh = linear("say", _LINK_WIDTH), linear("hear", self.hidden), linear("weigh", 3)
            word_roles, place_roles = (linear(f"{n}_roles", 3 * _LINK_WIDTH) for n in ("word", "place"))
            quote = linear("quote", 1, "zeros")

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            scaled = _FROZEN_SCALE / _LEARNED_SCALE * inputs["word_vectors"]
            words = _LEARNED_SCALE * graph.words(scaled, inputs["word_ranks"])
            table, as_answers = project_words(words), project_answers(words)
            question, sentences = (
                position_encode(table, inputs[name]) for name in ("questions", "sentences")
            )
            story = swap(drop(swap(by_choice(sentences, inputs["story"]))))  # (batch, sentence, hidden)
            real = ops.cast(inputs["story"] != NO_CHOICE, "float32")
            query = question[:, None] + ops.zeros_like(story)
            if self.word_links:
                tokens = by_choice(inputs["sentences"], inputs["story"]) * ops.cast(real, "int32")[..., None]
                mentions = Mentions.of(inputs["questions"], tokens, inputs["word_ranks"])
                by_word = ops.take(word_roles(table), mentions.word, axis=0)
                links = WordLinks(mentions, by_word + place_roles(_PLACE_SCALE * mentions.places))
                heard = links.from_question()
            for hop in range(self.hops):
                if self.word_links:
                    query += hear(heard)
                agreement = story * query
                rewritten = rewrite(ops.concatenate([story, query, agreement], -1))
                logits = gates(agreement) + (weigh(rewritten) if self.word_links else 0)
                update, forwards, backwards = ops.unstack(logits, axis=-1)
                written = (ops.sigmoid(update) * real)[..., None] * rewritten
                log_kept = -ops.softplus(update) * real
                if hop < self.hops - 1:
                    mix = survival(log_kept, False) * ops.sigmoid(forwards)[:, None]
                    mix += survival(log_kept, True) * ops.sigmoid(backwards)[:, None]
                    query = ops.matmul(mix, written)
                    if self.word_links:
                        heard += links.from_sentences(say(written), ops.exp(log_kept))
            to_the_end = ops.exp(ops.sum(log_kept, 1, keepdims=True) - ops.cumsum(log_kept, 1))
            state = ops.sum(to_the_end[..., None] * written, 1) + direct(question)
            if self.word_links:
                state += ops.matmul(word_weights(tokens, quote(written), ops.shape(words)[0]), as_answers)
            return tower_outputs(state, position_encode(as_answers, inputs["candidates"]), inputs["choices"])

        return forward
