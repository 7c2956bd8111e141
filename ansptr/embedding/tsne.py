"""Exact t-SNE (van der Maaten and Hinton 2008), which is quick for as many words as a picture holds."""

import numpy as np

from ansptr.store.files import Array

_PERPLEXITY = 15
_STEPS = 500
_EXAGGERATED_STEPS = 100


def lay_out(directions: Array) -> Array:
    """(word, 2) places, where similar words are close."""
    count = len(directions)
    wanted = _affinities(directions)
    # Starting from the two principal components makes the picture repeatable.
    places = np.zeros((count, 2), np.float32)
    components = np.linalg.svd(directions - directions.mean(0), full_matrices=False)[0][:, :2]
    places[:, : components.shape[1]] = 1e-3 * components
    velocity = np.zeros_like(places)
    for step in range(_STEPS):
        exaggeration = 8 if step < _EXAGGERATED_STEPS else 1
        squares = (places * places).sum(1)
        closeness = 1 / (1 + squares[:, None] + squares - 2 * places @ places.T)
        np.fill_diagonal(closeness, 0)
        pull = (exaggeration * wanted - closeness / closeness.sum()) * closeness
        velocity = 0.8 * velocity + count / exaggeration * (pull @ places - pull.sum(1)[:, None] * places)
        places += velocity
    return places


def _affinities(directions: Array) -> Array:
    """(word, word) probabilities. Each word's sharpness is bisected until it has enough neighbours."""
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, -1e9)
    cosines -= cosines.max(1, keepdims=True)
    entropy = np.log(min(_PERPLEXITY, len(cosines) / 3))
    log_sharpness = np.zeros((len(cosines), 1), np.float32)
    for halving in range(16):
        chances = np.exp(cosines * np.exp(log_sharpness))
        chances /= chances.sum(1, keepdims=True)
        too_flat = -(chances * np.log(chances + 1e-12)).sum(1, keepdims=True) > entropy
        log_sharpness += np.where(too_flat, 5, -5) / 2**halving
    return np.asarray((chances + chances.T) / (2 * len(cosines)))
