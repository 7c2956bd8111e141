"""Build a model from its architecture."""

import keras
import numpy as np

from ansptr.models.architecture import Architecture
from ansptr.models.fast_match import FastMatch
from ansptr.models.match_lstm import MatchLstmReader
from ansptr.tensors.features import input_layout


def build_model(architecture: Architecture) -> keras.Model:
    """A model with fresh weights: `model(inputs, seed=None)` gives start and end logits."""
    model = (FastMatch if architecture.name == "fast-match" else MatchLstmReader)(architecture)
    layout = input_layout(architecture.vector_dimension)
    two_tokens = {
        name: np.ones([2 if size is None else size for size in shape], dtype)
        for name, (shape, dtype) in layout.items()
    }
    model(two_tokens)
    return model
