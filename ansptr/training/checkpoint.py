"""Everything that a run needs to go on, in one file that is replaced atomically."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from ansptr.errors import InputError
from ansptr.store.files import Array, Json
from ansptr.store.folders import FORMAT_VERSION
from ansptr.store.outputs import new_file

_AFRESH = "add --restart to start afresh"


@dataclass
class RunState:
    step: int = 0
    seconds: float = 0.0
    examples: int = 0
    recent_loss: float = 0.0  # summed over the examples since the last validation
    history: list[Json] = field(default_factory=list)  # one entry for each validation
    losses: list[tuple[int, float]] = field(default_factory=list)  # by step, for the plot


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    identity: Json  # the data and architecture, which a resumed run must share

    @classmethod
    def of(cls, model: Path, identity: Json) -> Self:
        return cls(model.resolve().with_name(f"{model.resolve().name}.checkpoint.npz"), identity)

    def stored_identity(self) -> Json:
        """Of the run that left a checkpoint here. Empty if none did, or `load` would refuse it."""
        try:
            with self._open() as (header, _):
                return dict(header["identity"])
        except (FileNotFoundError, InputError):
            return {}

    def save(self, state: RunState, variables: Sequence[Any], best: list[Array]) -> None:
        header = {"format": FORMAT_VERSION, "identity": self.identity, "state": asdict(state)}
        arrays = {f"best/{i}": weight for i, weight in enumerate(best)}
        arrays |= {f"now/{i}": variable.numpy() for i, variable in enumerate(variables)}
        with new_file(self.path) as file:
            np.savez(file, header=json.dumps(header), allow_pickle=False, **arrays)

    def load(self) -> tuple[RunState, list[Array], list[Array]] | None:
        """The state, the variables' values and the best weights, if there is a checkpoint."""
        if not self.path.exists():
            return None
        with self._open() as (header, stored):
            for name, was in header["identity"].items():
                if (value := self.identity.get(name)) != was:
                    raise InputError(
                        f"{self.path}: is of a run whose {name} was {was}, not {value}; {_AFRESH}"
                    )
            now, best = ([stored[k] for k in stored if k.startswith(p)] for p in ("now/", "best/"))
        return RunState(**header["state"]), now, best

    @contextmanager
    def _open(self) -> Iterator[tuple[Json, Any]]:
        try:
            with self.path.open("rb") as file, np.load(file) as stored:
                header = json.loads(stored["header"].item())
                if header["format"] > FORMAT_VERSION:
                    raise InputError(f"{self.path}: format {header['format']} needs a newer ansptr")
                header["identity"].setdefault("self_attention", False)  # format 1 had none
                yield header, stored
        except InputError:
            raise
        except (zipfile.BadZipFile, EOFError, ValueError, KeyError):
            raise InputError(f"{self.path}: cut off or damaged; {_AFRESH}") from None
