"""The models by name. Importing this does not import TensorFlow."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    name: str
    hidden: int
    dropout: float
    word_features: bool = True
    bidirectional: bool = True  # the match-LSTM's encoder
    second_pointer: bool = True  # the match-LSTM's pointer that finds the end first
    has_null: bool = True  # can say that the answer is not in the passage
    learned_words: int = 2000  # the commonest words get a learned vector beside the frozen one
    learned_dimension: int = 32
    vector_dimension: int = 0  # of the frozen vectors; set from the data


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
        Architecture("fast-match", hidden=64, dropout=0.15),
    )
}
DEFAULT_MODEL = "match-lstm"
