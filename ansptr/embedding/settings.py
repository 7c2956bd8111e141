"""How vectors are trained and looked into, unless told otherwise."""

from dataclasses import dataclass, fields, replace
from typing import Any

from ansptr.errors import InputError

LOSSES = ("nce", "negative-sampling")
TOP_K = 10
COMMONEST = 500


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


def settings_for(model: str, **options: Any) -> Settings:
    """An option that is None keeps the model's default."""
    given = {name: value for name, value in options.items() if value is not None}
    if foreign := given.keys() - {field.name for field in fields(DEFAULTS[model])}:
        raise InputError(f"--{min(foreign)} does not apply to {model}")
    return replace(DEFAULTS[model], **given)
