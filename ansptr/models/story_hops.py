"""`story-hops`: the question is rewritten by each sentence in turn (Seo et al., arXiv 1606.04582).

A text's code is the sum of its words' vectors, weighted by their places. For sentence x_t and query q_t,

    z_t = sigmoid(w_z (x_t * q_t) + b_z)        r_t = sigmoid(w_r (x_t * q_t) + b_r)
    h_t = z_t r_t tanh(W [x_t ; q_t ; x_t * q_t] + b) + (1 - z_t) h_{t-1}

A hop runs both ways, and its two h_t add up to the next hop's q_t. The last runs forwards, without r.
The product inside the tanh is not the paper's. It lets a state say yes or no.
"""

from keras import initializers, layers, ops

from ansptr.choice.views import NO_CHOICE
from ansptr.layers.dropout import Dropout
from ansptr.layers.ops import MASKED, Tensor, swap
from ansptr.models.architecture import Architecture
from ansptr.models.choice_model import ChoiceModel, by_choice, tower_outputs

HOPS = 2
_FROZEN_SCALE = 0.1  # the learned vectors lead, as they start apart for words of one kind
_LEARNED_SCALE = 8.0


class StoryHops(ChoiceModel):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        hidden = architecture.hidden
        self.project_words, self.project_answers = (
            layers.Dense(hidden, use_bias=False, name=f"project_{name}") for name in ("words", "answers")
        )
        self.gates = layers.Dense(3, bias_initializer=initializers.Constant([-2.5, 0, 0]), name="gates")
        self.rewrite = layers.Dense(hidden, "tanh", name="rewrite")
        self.direct = layers.Dense(hidden, use_bias=False, kernel_initializer="zeros", name="direct")

    def call(self, inputs: dict[str, Tensor], seed: Tensor | None = None) -> dict[str, Tensor]:
        drop = Dropout(self.architecture.dropout, seed)
        scaled = _FROZEN_SCALE / _LEARNED_SCALE * inputs["word_vectors"]
        words = _LEARNED_SCALE * self.words(scaled, inputs["word_ranks"])
        table = self.project_words(words)
        question, sentences = (encode(table, inputs[name]) for name in ("questions", "sentences"))
        story = swap(drop(swap(by_choice(sentences, inputs["story"]))))  # (batch, sentence, hidden)
        real = ops.cast(inputs["story"] != NO_CHOICE, "float32")
        query = question[:, None] + ops.zeros_like(story)
        for hop in range(HOPS):
            agreement = story * query
            update, forwards, backwards = ops.unstack(self.gates(agreement), axis=-1)
            rewritten = self.rewrite(ops.concatenate([story, query, agreement], -1))
            written = (ops.sigmoid(update) * real)[..., None] * rewritten
            log_kept = -ops.softplus(update) * real
            if hop < HOPS - 1:
                mix = survival(log_kept, False) * ops.sigmoid(forwards)[:, None]
                query = ops.matmul(mix + survival(log_kept, True) * ops.sigmoid(backwards)[:, None], written)
        to_the_end = ops.exp(ops.sum(log_kept, 1, keepdims=True) - ops.cumsum(log_kept, 1))
        state = ops.sum(to_the_end[..., None] * written, 1) + self.direct(question)
        return tower_outputs(
            state, encode(self.project_answers(words), inputs["candidates"]), inputs["choices"]
        )


def encode(table: Tensor, texts: Tensor) -> Tensor:
    """(word, hidden) and (text, token) to (text, hidden). Some units favour early words, some late."""
    real = ops.cast(texts != 0, "float32")
    length = ops.maximum(ops.sum(real, 1, keepdims=True), 1)
    place = (ops.cumsum(real, 1) - 0.5) / length - 0.5
    leaning = ops.linspace(-2.0, 2.0, table.shape[-1])
    weights = (1 + place[..., None] * leaning) * real[..., None]
    return ops.sum(ops.take(table, texts, axis=0) * weights, 1) * ops.rsqrt(ops.maximum(length / 8, 1))


def survival(log_kept: Tensor, reverse: bool) -> Tensor:
    """(batch, t, i): how much of what sentence i wrote is left at t. It unrolls the recurrence."""
    total = ops.cumsum(log_kept, 1)
    total = log_kept - total if reverse else total
    steps = ops.arange(ops.shape(log_kept)[1])
    reaches = steps[:, None] <= steps if reverse else steps[:, None] >= steps
    return ops.exp(ops.where(reaches, total[:, :, None] - total[:, None], MASKED))
