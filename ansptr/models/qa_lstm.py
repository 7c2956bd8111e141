"""`qa-lstm`, `qa-lstm-cnn` and `qa-lstm-attention` (Tan et al., arXiv 1511.04108).

One BiLSTM reads the question and the answer. Their pooled states o_q and o_a are compared by cosine.

    cnn:        o = max_t tanh(F [h(t); h(t + 1)] + b)                  k-max pooling, with the paper's k = 1
    attention:  o_a = max_t h(t) softmax_t(w tanh(Wa h(t) + Wq o_q))
    loss = max(0, M - cos(q, a+) + cos(q, a-)), averaged over the drawn a-

Taking only the hardest a- collapses on small sets: all cosines become equal, and the loss stays at M.
"""

from keras import layers, ops

from ansptr.layers.dropout import Dropout
from ansptr.layers.lstm import Lstm
from ansptr.layers.ops import MASKED, Tensor, at_last, mask_bias, masked_max, masked_mean, step_mask, swap
from ansptr.models.architecture import Architecture
from ansptr.models.choice_model import ChoiceModel, by_choice, of_answer, only_choices, tower_outputs

MARGIN = 0.2
_FILTERS_PER_UNIT = 4


class QaLstm(ChoiceModel):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        hidden = architecture.hidden
        self.encoder = Lstm(hidden, name="encoder")
        if architecture.name == "qa-lstm-cnn":
            self.filters = layers.Dense(_FILTERS_PER_UNIT * hidden, "tanh", name="filters")
        if architecture.name == "qa-lstm-attention":
            self.w_a, self.w_q = (layers.Dense(hidden, use_bias=False, name=n) for n in ("w_a", "w_q"))
            self.w = layers.Dense(1, use_bias=False, name="w")

    def call(self, inputs: dict[str, Tensor], seed: Tensor | None = None) -> dict[str, Tensor]:
        drop = Dropout(self.architecture.dropout, seed)
        masks = {name: inputs[name] != 0 for name in ("questions", "candidates")}
        question_states, states = (
            swap(self.encoder(drop(self.text_vectors(inputs, name)), step_mask(mask), training=drop.training))
            for name, mask in masks.items()
        )  # each (text, time, 2 * hidden)
        question, choices = self._pool(question_states, masks["questions"]), inputs["choices"]
        if self.architecture.two_towers:
            return tower_outputs(_unit(question), _unit(self._pool(states, masks["candidates"])), choices)
        mask = by_choice(masks["candidates"], choices)  # (batch, k, time)
        compared = ops.tanh(by_choice(self.w_a(states), choices) + self.w_q(question)[:, None, None])
        attention = ops.softmax(ops.squeeze(self.w(compared), -1) + mask_bias(mask))
        answers = masked_max(by_choice(states, choices) * attention[..., None], mask)
        return {"scores": only_choices(ops.sum(_unit(answers) * _unit(question)[:, None], -1), choices)}

    def _pool(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.architecture.name == "qa-lstm-cnn":
            following = ops.pad(states[:, 1:], [(0, 0), (0, 1), (0, 0)])
            states = self.filters(ops.concatenate([states, following], -1))
        if self.architecture.pooling == "last":
            hidden = self.architecture.hidden
            return ops.concatenate([at_last(states[..., :hidden], mask), states[:, 0, hidden:]], -1)
        return (masked_mean if self.architecture.pooling == "mean" else masked_max)(states, mask)

    def losses_of(self, outputs: dict[str, Tensor], answer: Tensor) -> Tensor:
        scores = outputs["scores"]
        is_wrong = (scores > MASKED) & (ops.arange(ops.shape(scores)[1]) != answer[:, None])
        hinges = ops.relu(MARGIN - of_answer(scores, answer)[:, None] + scores)
        return masked_mean(hinges[..., None], is_wrong)[:, 0]


def _unit(x: Tensor) -> Tensor:
    return x * ops.rsqrt(ops.sum(x * x, -1, keepdims=True) + 1e-12)
