"""Everything that a run needs to go on, in one file that is replaced atomically."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ansptr.errors import InputError
from ansptr.storage import FORMAT_VERSION, Array, Json, new_file


@dataclass
class RunState:
    step: int = 0
    seconds: float = 0.0
    examples: int = 0
    recent_loss: float = 0.0  # summed over the examples since the last validation
    history: list[Json] = field(default_factory=list)  # one entry for each validation


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    identity: Json  # the data and architecture, which a resumed run must share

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
        afresh = "add --restart to start afresh"
        try:
            with self.path.open("rb") as file, np.load(file) as stored:
                header = json.loads(stored["header"].item())
                now, best = ([stored[k] for k in stored if k.startswith(p)] for p in ("now/", "best/"))
        except (zipfile.BadZipFile, EOFError, ValueError, KeyError):
            raise InputError(f"{self.path}: cut off or damaged; {afresh}") from None
        if header["format"] > FORMAT_VERSION:
            raise InputError(f"{self.path}: format {header['format']} needs a newer ansptr")
        for name, was in header["identity"].items():
            if (value := self.identity.get(name)) != was:
                raise InputError(f"{self.path}: is of a run whose {name} was {was}, not {value}; {afresh}")
        return RunState(**header["state"]), now, best
