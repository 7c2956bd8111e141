"""`fast-match`: BiLSTMs between rounds of attention that have no recurrence in them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from ansptr.span.models.base import SpanModel
from ansptr.training.model import Forward, Model, Tensor, Tensors
from ansptr.training.options import DropoutRate, Option

if TYPE_CHECKING:
    from ansptr.training.graph import Graph

_ROUNDS = 3


@dataclass(frozen=True, kw_only=True)
class FastReader(Model):
    """The network, which `fast-choice` uses too. It also gives the passage's last `states`."""

    dropout: DropoutRate = 0.15
    learned_words: int = 2000
    self_attention: Annotated[bool, Option(bool, "fast-match's; --init can add it")] = True

    def may_change(self, setting: str, value: object) -> bool:
        return super().may_change(setting, value) or (setting, value) == ("self_attention", True)

    def define(self, graph: Graph) -> Forward:
        from keras import ops
        from keras.layers import Dense

        from ansptr.layers import Attend, Dropout, Lstm, SelfAttend, normalize
        from ansptr.layers.ops import mask_bias, step_mask, swap, weighted_sum

        hidden, width = self.hidden, 2 * self.hidden
        project_words = graph.add(Dense(width, name="project_words"))
        project_features = graph.add(Dense(width, use_bias=False, name="project_features"))
        attends = [graph.add(Attend(name=f"attend_{i}")) for i in range(_ROUNDS)]
        lstms = [graph.add(Lstm(hidden, name=f"read_{i}")) for i in range(_ROUNDS)]
        if self.self_attention:
            attend_to_itself = graph.add(SelfAttend(name="attend_to_itself"))
        read_question = graph.add(Lstm(hidden, name="read_question"))
        pool_question = graph.add(Dense(1, use_bias=False, name="pool_question"))
        make_gist, start_query, end_query = (
            graph.add(Dense(width, name=name)) for name in ("gist", "start_query", "end_query")
        )

        def point(passage: Tensor, query: Tensor) -> Tensor:
            return ops.sum(passage * ops.expand_dims(query * width**-0.5, 1), -1)

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            def embed(side: str) -> tuple[Tensor, Tensor, Tensor]:
                words, mask = project_words(drop(graph.side_words(inputs, side))), inputs[f"{side}_mask"]
                states = words + project_features(
                    3 * swap(inputs[f"{side}_features"])
                )  # (time, batch, width)
                return states, step_mask(mask), mask_bias(mask, graph.compute_dtype)

            def read(lstm: Lstm, states: Tensor, real: Tensor) -> Tensor:
                # An LSTM's outputs are small beside normalised states.
                return 0.5 * states + 2 * lstm(drop(states), real, training=drop.training)

            passage, passage_real, passage_bias = embed("passage")
            question, question_real, question_bias = embed("question")
            # The first round compares words; the later ones compare them in context.
            passage, attention = attends[0](passage, question, question_bias)
            passage = read(lstms[0], passage, passage_real)
            question = normalize(read(lstms[0], normalize(question), question_real))
            question = normalize(read(read_question, question, question_real))
            pooling = ops.softmax(ops.squeeze(pool_question(swap(question)), -1) + question_bias)
            summary = weighted_sum(pooling, swap(question))  # (batch, width)
            gist = make_gist(summary)
            for attend, lstm in zip(attends[1:], lstms[1:], strict=True):
                passage, this_round = attend(passage, question, question_bias, gist)
                if self.self_attention and lstm is lstms[-1]:
                    passage += attend_to_itself(passage, passage_bias)
                passage = read(lstm, passage, passage_real)
                attention += this_round

            passage = swap(drop(passage))  # (batch, passage, width)
            start = point(passage, start_query(summary)) + passage_bias
            at_start = weighted_sum(ops.softmax(start), passage)
            end = point(passage, end_query(ops.concatenate([summary, at_start], -1))) + passage_bias
            return {
                "start_logits": start,
                "end_logits": end,
                "attention": attention / _ROUNDS,
                "states": passage,
            }

        return forward


@dataclass(frozen=True, kw_only=True)
class FastMatch(FastReader, SpanModel):
    name = "fast-match"
    onnx = "float32"
    recipe = replace(SpanModel.recipe, negatives=0.15)

    def define(self, graph: Graph) -> Forward:
        read = super().define(graph)
        return lambda inputs, drop: {
            name: out for name, out in read(inputs, drop).items() if name != "states"
        }
