"""Everything that a run needs to go on, in one file that is replaced atomically."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from ansptr.errors import InputError
from ansptr.store.files import Array, Json
from ansptr.store.outputs import beside, new_file
from ansptr.store.upgrade import FORMAT_VERSION, upgrade_checkpoint

_AFRESH = "add --restart to start afresh"


@dataclass
class RunState:
    step: int = 0
    seconds: float = 0.0
    examples: int = 0
    recent_loss: float = 0.0  # summed over the examples since the last validation
    is_validation_due: bool = False
    history: list[Json] = field(default_factory=list)  # one entry for each validation
    losses: list[tuple[int, float]] = field(default_factory=list)  # by step, for the plot
    onednn: bool | None = None  # the kernels that it began with
    earlier_defaults: Json = field(default_factory=dict)  # of the release that began it


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    identity: Json  # the data and architecture, which a resumed run must share

    @classmethod
    def of(cls, model: Path, identity: Json | None = None) -> Self:
        return cls(beside(model, "{}.checkpoint.npz"), identity or {})

    def state(self) -> RunState:
        """Of the run that left a checkpoint here, or of a new one. A run that differs is refused."""
        with suppress(FileNotFoundError), self._open() as (state, _):
            return state
        return RunState()

    def begun(self) -> tuple[str | None, Json]:
        """The model and the `earlier_defaults` of the run that left a checkpoint here."""
        with suppress(FileNotFoundError), self._open() as (state, stored):
            return json.loads(stored["header"].item())["identity"]["model"], state.earlier_defaults
        return None, {}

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
        with self._open() as (state, stored):
            now, best = ([stored[k] for k in stored if k.startswith(p)] for p in ("now/", "best/"))
        return state, now, best

    @contextmanager
    def _open(self) -> Iterator[tuple[RunState, Any]]:
        try:
            with self.path.open("rb") as file, np.load(file) as stored:
                header = upgrade_checkpoint(json.loads(stored["header"].item()), self.path)
                for name, value in self.identity.items():
                    if (was := header["identity"].get(name, value)) != value:
                        raise InputError(
                            f"{self.path}: is of a run whose {name} was {was}, not {value}; {_AFRESH}"
                        )
                yield RunState(**header["state"]), stored
        except InputError:
            raise
        except zipfile.BadZipFile, EOFError, ValueError, KeyError:
            raise InputError(f"{self.path}: cut off or damaged; {_AFRESH}") from None
