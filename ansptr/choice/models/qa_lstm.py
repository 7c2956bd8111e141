"""`qa-lstm`, `qa-lstm-cnn` and `qa-lstm-attention` (Tan et al., arXiv 1511.04108).

One BiLSTM reads the question and the answer. Their pooled states o_q and o_a are compared by cosine.

    cnn:        o = max_t tanh(F [h(t); h(t + 1)] + b)                  k-max pooling, with the paper's k = 1
    attention:  o_a = max_t h(t) softmax_t(w tanh(Wa h(t) + Wq o_q))
    loss = max(0, M - cos(q, a+) + cos(q, a-)), averaged over the a- with weights softmax(20 cos(q, a-))

A plain mean is mostly of easy a-, and learns slowly. Taking only the hardest collapses on small sets: all
cosines become equal, and the loss stays at M. The a- are the batch's other right answers, which teach what
matches, and a few of the question's own wrong ones, which teach what answers.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from ansptr.choice.models.base import ChoiceModel, ChoiceRecipe
from ansptr.training.model import Forward, Tensor, Tensors
from ansptr.training.options import DropoutRate, Hidden, Option

if TYPE_CHECKING:
    from ansptr.training.graph import Graph

MARGIN = 0.1
_HARDNESS = 20.0
_FILTERS_PER_UNIT = 4

Encoded = tuple[Tensor, Tensor]  # (text, time, width) states, and their mask
Comparison = Callable[[Encoded, Encoded, Tensor], Tensors]  # of questions and candidates, by `choices`


@dataclass(frozen=True, kw_only=True)
class QaLstm(ChoiceModel):
    name = "qa-lstm"
    recipe = ChoiceRecipe(
        optimizer="muon", learning_rate=0.004, batch_size=20, epochs=6, candidates=3, from_anywhere=True
    )
    view = "towers"
    two_towers = True

    hidden: Hidden = 141
    dropout: DropoutRate = 0.1
    pooling: Annotated[str, Option(str, "qa-lstm's", choices=("max", "mean", "last"))] = "max"

    def define(self, graph: Graph) -> Forward:
        from ansptr.layers import Dropout, Lstm
        from ansptr.layers.ops import step_mask, swap

        encoder = graph.add(Lstm(self.hidden, name="encoder"))
        compare = self.define_comparison(graph)

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            def encode(texts: str) -> Encoded:
                mask, words = inputs[texts] != 0, drop(graph.text_words(inputs, texts))
                return swap(encoder(words, step_mask(mask), training=drop.training)), mask

            return compare(encode("questions"), encode("candidates"), inputs["choices"])

        return forward

    def define_comparison(self, graph: Graph) -> Comparison:
        from keras import ops

        from ansptr.layers.choices import tower_outputs
        from ansptr.layers.ops import at_last, masked_max, masked_mean, unit

        def pool(states: Tensor, mask: Tensor) -> Tensor:
            if self.pooling == "last":
                return ops.concatenate(
                    [at_last(states[..., : self.hidden], mask), states[:, 0, self.hidden :]], -1
                )
            return (masked_mean if self.pooling == "mean" else masked_max)(states, mask)

        return lambda question, answers, choices: tower_outputs(
            unit(pool(*question)), unit(pool(*answers)), choices
        )

    def losses(self, outputs: Tensors, answer: Tensor) -> Tensor:
        from keras import ops

        from ansptr.layers.choices import of_answer
        from ansptr.layers.ops import MASKED, mask_bias

        scores = outputs["scores"]
        is_wrong = (scores > MASKED) & (ops.arange(ops.shape(scores)[1]) != answer[:, None])
        hinges = ops.relu(MARGIN - of_answer(scores, answer)[:, None] + scores)
        shares = ops.softmax(_HARDNESS * ops.stop_gradient(scores) + mask_bias(is_wrong))
        return ops.sum(ops.where(is_wrong, shares * hinges, 0.0), 1)


@dataclass(frozen=True, kw_only=True)
class QaLstmCnn(QaLstm):
    name = "qa-lstm-cnn"

    pooling: str = "max"

    def define_comparison(self, graph: Graph) -> Comparison:
        from keras import layers, ops

        filters = graph.add(layers.Dense(_FILTERS_PER_UNIT * self.hidden, "tanh", name="filters"))
        compare = super().define_comparison(graph)

        def convolve(states: Tensor, mask: Tensor) -> Encoded:
            following = ops.pad(states[:, 1:], [(0, 0), (0, 1), (0, 0)])
            return filters(ops.concatenate([states, following], -1)), mask

        return lambda question, answers, choices: compare(convolve(*question), convolve(*answers), choices)


@dataclass(frozen=True, kw_only=True)
class QaLstmAttention(QaLstm):
    name = "qa-lstm-attention"
    two_towers = False

    pooling: str = "max"

    def define_comparison(self, graph: Graph) -> Comparison:
        from keras import layers, ops

        from ansptr.layers.choices import by_choice, only_choices
        from ansptr.layers.ops import mask_bias, masked_max, unit

        w_a, w_q = (
            graph.add(layers.Dense(self.hidden, use_bias=False, name=name)) for name in ("w_a", "w_q")
        )
        w = graph.add(layers.Dense(1, use_bias=False, name="w"))

        def compare(question: Encoded, answers: Encoded, choices: Tensor) -> Tensors:
            o_q, states, mask = masked_max(*question), answers[0], by_choice(answers[1], choices)
            compared = ops.tanh(by_choice(w_a(states), choices) + w_q(o_q)[:, None, None])
            attention = ops.softmax(ops.squeeze(w(compared), -1) + mask_bias(mask))  # (batch, k, time)
            o_a = masked_max(by_choice(states, choices) * attention[..., None], mask)
            return {"scores": only_choices(ops.sum(unit(o_a) * unit(o_q)[:, None], -1), choices)}

        return compare
