"""Keras layers and operations that models share. Importing this imports Keras."""

from ansptr.layers.answer_pointer import AnswerPointer
from ansptr.layers.attend import Attend, normalize
from ansptr.layers.dropout import Dropout
from ansptr.layers.lstm import Lstm
from ansptr.layers.match_layer import MatchLayer
from ansptr.layers.self_attend import SelfAttend

__all__ = ["AnswerPointer", "Attend", "Dropout", "Lstm", "MatchLayer", "SelfAttend", "normalize"]
