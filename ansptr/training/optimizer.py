"""A recipe's optimiser, and its learning rate through a run."""

import keras

from ansptr.training.recipe import Recipe

_CLIP_NORM = 5.0
_WARM_UP_STEPS = 100
_HOLD = 0.3  # share of the run before the learning rate starts its straight fall to zero


def build_optimizer(recipe: Recipe) -> keras.Optimizer:
    common = {"weight_decay": recipe.weight_decay or None, "global_clipnorm": _CLIP_NORM}
    if recipe.optimizer == "muon":
        return keras.optimizers.Muon(ns_steps=4, **common)
    return {"adam": keras.optimizers.Adam, "adamax": keras.optimizers.Adamax}[recipe.optimizer](**common)


def learning_rate(recipe: Recipe, step: int, planned_steps: int, progress: float) -> float:
    warm_up = min(_WARM_UP_STEPS, planned_steps / 10)
    return recipe.learning_rate * min(1, (step + 1) / warm_up, (1 - progress) / (1 - _HOLD))
