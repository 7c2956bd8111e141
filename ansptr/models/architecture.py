"""The models by name. Importing this does not import TensorFlow."""

from dataclasses import dataclass, field
from typing import Any

POOLINGS = ("max", "mean", "last")


@dataclass(frozen=True)
class Architecture:
    name: str
    hidden: int
    dropout: float
    word_features: bool = True
    bidirectional: bool = True  # the match-LSTM's encoder
    second_pointer: bool = True  # the match-LSTM's pointer that finds the end first
    self_attention: bool = False  # fast-match's, before its last LSTM
    has_null: bool = True  # can say that the answer is not in the passage
    learned_words: int = 2000  # the commonest words get a learned vector beside the frozen one
    learned_dimension: int = 32
    vector_dimension: int = 0  # of the frozen vectors; set from the data
    encoder: dict[str, Any] = field(default_factory=dict)  # an imported transformer's sizes
    view: str = ""  # how a choice model sees its questions: one of `VIEWS`
    pooling: str = "max"  # qa-lstm's

    @property
    def task(self) -> str:
        return "choice" if self.view else "span"

    @property
    def two_towers(self) -> bool:
        """A candidate's code does not depend on the question."""
        return self.name in ("qa-lstm", "qa-lstm-cnn", "story-hops")


ARCHITECTURES = {
    architecture.name: architecture
    for architecture in (
        Architecture("match-lstm", hidden=64, dropout=0.1, learned_words=0),
        Architecture(
            "match-lstm-paper",
            hidden=150,
            dropout=0.4,
            word_features=False,
            bidirectional=False,
            second_pointer=False,
            has_null=False,
            learned_words=0,
        ),
        Architecture("fast-match", hidden=64, dropout=0.15, self_attention=True),
        Architecture("fast-choice", hidden=64, dropout=0.15, self_attention=True, view="matching"),
        Architecture("story-hops", hidden=64, dropout=0.0, learned_dimension=64, view="memory"),
        Architecture("qa-lstm", hidden=141, dropout=0.3, learned_words=0, view="towers"),
        Architecture("qa-lstm-cnn", hidden=141, dropout=0.3, learned_words=0, view="towers"),
        Architecture("qa-lstm-attention", hidden=141, dropout=0.3, learned_words=0, view="towers"),
        Architecture("stacked-blstm", hidden=128, dropout=0.2, learned_words=0, view="pairs"),
        Architecture("story-lstm", hidden=512, dropout=0.0, learned_words=0, view="one-row"),
    )
}
BASELINES = ("bm25", "sliding-window")
DEFAULT_MODEL = "match-lstm"
