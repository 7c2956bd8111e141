"""How each model is trained unless told otherwise. Importing this does not import TensorFlow."""

from dataclasses import dataclass, replace

OPTIMIZERS = ("muon", "adam", "adamax")
PRECISIONS = ("float32", "mixed")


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
    word_dropout: float = 0.0  # share of the less common words shown without their vectors
    precision: str | None = None  # by default mixed on a GPU that has bfloat16
    candidates: int = 0  # a choice question is shown with at most this many, one of them right
    from_anywhere: bool = False  # its wrong ones are drawn from all questions' candidates
    least_steps: int = 0  # a small data set gets more than `epochs`, to take this many


def _choice(learning_rate: float, batch_size: int, epochs: int, candidates: int) -> Recipe:
    return Recipe("adam", learning_rate, 0.0, batch_size, epochs, excerpts=0.0, candidates=candidates)


_QA_LSTM = replace(_choice(0.002, 20, 10, candidates=16), from_anywhere=True)
RECIPES = {
    "match-lstm": Recipe(),
    "match-lstm-paper": Recipe("adamax", 0.002, 0.0, 30, excerpts=0.0, lower_case=0.0),
    "fast-match": Recipe(negatives=0.15),
    "transformer": Recipe("adam", 0.00002, 0.01, 8, 2, excerpts=0.0, lower_case=0.0),
    "fast-choice": replace(_choice(0.0003, 16, 2, candidates=8), least_steps=40),
    "story-hops": replace(_choice(0.006, 32, 5, candidates=512), weight_decay=0.3, least_steps=3000),
    "qa-lstm": _QA_LSTM,
    "qa-lstm-cnn": _QA_LSTM,
    "qa-lstm-attention": _QA_LSTM,
    "stacked-blstm": _choice(0.001, 16, 10, candidates=4),
    "story-lstm": _choice(0.001, 30, 10, candidates=4),
}


def for_fine_tuning(name: str) -> Recipe:
    """Small steps, so that a few hundred examples do not wash out what the model knows."""
    recipe = RECIPES[name]
    if name in ("transformer", "fast-choice"):  # these always start from trained weights
        return recipe
    return replace(
        recipe, optimizer="adam", learning_rate=0.0003, batch_size=16, epochs=5, excerpts=0.0, least_steps=0
    )
