"""Train a grid of settings, and keep the model that validates best."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from pathlib import Path

from ansptr.errors import DivergedError, InputError
from ansptr.progress import log
from ansptr.store.files import Json
from ansptr.store.folders import MANIFEST, copy_folder, new_folder, open_folder
from ansptr.training.watch import SCORE_NAMES, score_text

SWEPT = ("learning_rate", "optimizer", "hidden", "dropout", "epochs")


def grid(settings: Json) -> list[Json]:
    """Each combination of the settings that have several values."""
    varied = {name: settings[name] for name in SWEPT if len(settings[name] or ()) > 1}
    return [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]


def trial_folder(output: Path, trial: Json) -> Path:
    name = ",".join(f"{key.replace('_', '-')}={value}" for key, value in trial.items())
    return output.resolve().with_name(f"{output.resolve().name}.sweep") / name


def trial_request(request: Json, trial: Json) -> Json:
    """The same in any grid, so that a sweep can be widened before it ends."""
    return request | {"options": request["options"] | trial}


def run_trials(trials: list[Json], train: Callable[[Json], Json], metric: str) -> list[Json]:
    """Each trial's settings and scores, the best first. One that diverges has no scores."""
    rows = []
    for number, trial in enumerate(trials, start=1):
        log.info("Trial %d of %d: %s", number, len(trials), trial)
        try:
            rows.append({"settings": trial, "validation": train(trial)})
        except DivergedError as error:
            log.warning("Trial %d failed: %s", number, error)
            rows.append({"settings": trial, "validation": {}})
    rows.sort(key=lambda row: -row["validation"].get(metric, -1))
    if not rows[0]["validation"]:
        raise InputError("every trial diverged; try a lower --learning-rate")
    log.info("%s", _table(rows))
    return rows


def keep_best(rows: list[Json], output: Path, request: Json) -> None:
    """The trials' logs stay; their models go."""
    best = trial_folder(output, rows[0]["settings"])
    manifest = open_folder(best, "model") | {"request": request, "sweep": rows}
    with new_folder(output, "model", manifest) as folder:
        copy_folder(best, folder)
        (folder / MANIFEST).unlink()
    for row in rows:
        with suppress(FileNotFoundError):
            shutil.rmtree(trial_folder(output, row["settings"]))


def _table(rows: list[Json]) -> str:
    keys = list(rows[0]["validation"])
    cells = [[*rows[0]["settings"], *(SCORE_NAMES[key] for key in keys)]]
    for row in rows:
        scores = [
            score_text(key, row["validation"][key]) if row["validation"] else "diverged" for key in keys
        ]
        cells.append([*map(str, row["settings"].values()), *scores])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.rjust, line, widths)) for line in cells)
