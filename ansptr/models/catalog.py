"""Build a model from its architecture."""

import keras
import numpy as np

from ansptr.models.architecture import Architecture
from ansptr.models.fast_choice import FastChoice
from ansptr.models.fast_match import FastMatch
from ansptr.models.match_lstm import MatchLstmReader
from ansptr.models.qa_lstm import QaLstm
from ansptr.models.stacked_blstm import StackedBlstm
from ansptr.models.story_hops import StoryHops
from ansptr.models.story_lstm import StoryLstm
from ansptr.models.transformer import Transformer

_CLASSES = {
    "match-lstm": MatchLstmReader,
    "match-lstm-paper": MatchLstmReader,
    "fast-match": FastMatch,
    "transformer": Transformer,
    "fast-choice": FastChoice,
    "story-hops": StoryHops,
    "qa-lstm": QaLstm,
    "qa-lstm-cnn": QaLstm,
    "qa-lstm-attention": QaLstm,
    "stacked-blstm": StackedBlstm,
    "story-lstm": StoryLstm,
}


def build_model(architecture: Architecture, precision: str = "float32") -> keras.Model:
    """A model with fresh weights. `precision` is a Keras dtype policy."""
    keras.config.set_dtype_policy(precision)
    try:
        model = _CLASSES[architecture.name](architecture)
    finally:
        keras.config.set_dtype_policy("float32")
    two_tokens = {
        name: np.ones([2 if size is None else size for size in shape], dtype)
        for name, (shape, dtype) in model.layout.items()
    }
    model(two_tokens)
    return model
