"""How a model is trained. Each task adds settings of its own."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from ansptr.training.options import Option


@dataclass(frozen=True, kw_only=True)
class Recipe:
    optimizer: Annotated[str, Option(str, choices=("muon", "adam", "adamax"), sweeps=True)] = "adam"
    learning_rate: Annotated[float, Option(float, least=1e-9, sweeps=True)]
    weight_decay: Annotated[float, Option(float)] = 0.0
    batch_size: Annotated[int, Option(int, "over all devices together", least=1)]
    epochs: Annotated[int | None, Option(int, "passes over the data", least=1, sweeps=True)] = 10
    minutes: Annotated[float | None, Option(float, "a time budget, which the rate follows", 0.001)] = None
    seed: Annotated[int, Option(int, below=2**31)] = 0
    precision: str | None = "float32"  # None is mixed on a GPU that has bfloat16

    def identity(self) -> dict[str, object]:
        """What a resumed run cannot change."""
        return {"optimizer": self.optimizer, "batch_size": self.batch_size, "seed": self.seed}

    def gentle(self) -> Self:
        return replace(self, optimizer="adam", learning_rate=0.0003, batch_size=16, epochs=5)
