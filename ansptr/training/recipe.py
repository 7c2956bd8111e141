"""How each model is trained unless told otherwise. Importing this does not import TensorFlow."""

from dataclasses import dataclass, replace

OPTIMIZERS = ("muon", "adam", "adamax")


@dataclass(frozen=True)
class Recipe:
    optimizer: str = "muon"
    learning_rate: float = 0.004
    weight_decay: float = 0.05
    batch_size: int = 64
    epochs: int | None = 10
    minutes: float | None = None
    seed: int = 0
    excerpts: float = 0.65  # share of the run, at its start, spent on short excerpts of passages
    negatives: float = 0.0  # share of the stored negatives that an epoch draws
    lower_case: float = 0.1  # share of questions shown as people type them


RECIPES = {
    "match-lstm": Recipe(),
    "match-lstm-paper": Recipe("adamax", 0.002, 0.0, 30, excerpts=0.0, lower_case=0.0),
    "fast-match": Recipe(negatives=0.15),
}


def for_fine_tuning(recipe: Recipe) -> Recipe:
    """Small steps, so that a few hundred examples do not wash out what the model knows."""
    return replace(recipe, optimizer="adam", learning_rate=0.0003, batch_size=16, epochs=5, excerpts=0.0)
