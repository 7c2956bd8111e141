"""Training batches. Each follows from the seed, the epoch and the step alone, so a run can resume."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple, Protocol

import numpy as np

from ansptr.store.files import Array
from ansptr.training.recipe import Recipe
from ansptr.vocabulary.features import Inputs, Layout


class Compiled(Enum):
    """How much of a step XLA compiles. That takes seconds for each shape."""

    NOTHING = auto()
    PARTS = auto()  # the recurrent loops, or a transformer's arithmetic; passages may vary in length
    WHOLE = auto()


class Draw(NamedTuple):
    """A batch's rows in its bucket."""

    bucket: int
    rows: Array


class Split(NamedTuple):
    """How many shards a batch has, and which of them this process builds."""

    shards: int
    mine: range

    def even_out(self, rows: Array, least: int, batch_size: int) -> tuple[Array, Array]:
        """The rows and their weights. Some are repeated, with no weight, until they divide evenly."""
        size = -(-least // self.shards) * self.shards
        return np.resize(rows, size), ((np.arange(size) < len(rows)) / batch_size).astype(np.float32)

    def parts(self, build: Callable[[slice], Inputs], chance: np.random.Generator) -> list[Inputs]:
        seeds = [chance.integers(1 << 30, size=2, dtype=np.int32) for _ in range(self.shards)]
        return [build(slice(shard, None, self.shards)) | {"seed": seeds[shard]} for shard in self.mine]


class Batches(Protocol):
    per_epoch: int

    @property
    def targets(self) -> Layout:
        """What the loss takes beside `answer`."""

    @property
    def recipe(self) -> Recipe: ...

    def epoch(self, number: int) -> list[Draw]:
        """Every example once. All epochs are equally long."""

    def worth_compiling(self, draw: Draw, progress: float, steps: float) -> Compiled:
        """For this batch, in a run of so many steps."""

    def build(self, draw: Draw, step: int, split: Split, progress: float, compiled: Compiled) -> list[Inputs]:
        """For each shard, the network's inputs, `answer`, `targets`, `weight` and a dropout `seed`."""
