"""The settings that users may name. A dataclass field is one if its type is annotated with an `Option`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Annotated, Any, get_type_hints

from ansptr.errors import InputError

Setting = float | str | bool | Sequence[float | str] | None  # several values make a sweep


@dataclass(frozen=True)
class Option:
    kind: type[int | float | str | bool]
    help: str | None = None
    least: float = 0
    most: float = math.inf
    below: float = math.inf
    choices: tuple[str, ...] = ()
    sweeps: bool = False

    def check(self, name: str, value: Any) -> Any:
        """The value as its kind, if it is allowed."""
        if self.kind is str:
            is_right, wanted = value in self.choices, f"one of {', '.join(self.choices)}"
        elif self.kind is bool:
            is_right, wanted = isinstance(value, bool), "True or False"
        else:
            is_number = type(value) is not bool and isinstance(value, Integral if self.kind is int else Real)
            is_right = is_number and self.least <= value <= self.most and value < self.below
            bounds = {"at least": self.least, "at most": self.most, "below": self.below}
            wanted = " and ".join(f"{word} {bound:g}" for word, bound in bounds.items() if bound < math.inf)
            wanted += "" if is_number else f", as {'an int' if self.kind is int else 'a number'}"
        if not is_right:
            raise InputError(f"{flag(name)} must be {wanted}, not {value!r}")
        return self.kind(value)


Count = Option(int, least=1)
Hidden = Annotated[int, Option(int, "units in each LSTM", least=1, sweeps=True)]
DropoutRate = Annotated[float, Option(float, below=1, sweeps=True)]


def options_of(settings: type) -> dict[str, Option]:
    hints = get_type_hints(settings, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items() if hasattr(hint, "__metadata__")}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
