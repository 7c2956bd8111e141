"""How vectors are trained unless told otherwise."""

from dataclasses import dataclass

LOSSES = ("nce", "negative-sampling")


@dataclass(frozen=True)
class Settings:
    dimension: int = 100
    window: int = 5
    min_count: int = 5
    keep_case: bool = False
    epochs: int | None = None  # chosen from the corpus's size
    minutes: float | None = None
    learning_rate: float = 0.5
    seed: int = 0


@dataclass(frozen=True)
class SkipGramSettings(Settings):
    loss: str = LOSSES[0]
    negatives: int = 5
    subsample: float = 1e-3


@dataclass(frozen=True)
class NplmSettings(Settings):
    dimension: int = 50
    learning_rate: float = 0.004
    hidden: int = 64


DEFAULTS = {"skip-gram": SkipGramSettings(), "nplm": NplmSettings()}
