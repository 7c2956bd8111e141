"""Train a grid of settings, and keep the model that validates best."""

import shutil
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from ansptr.errors import DivergedError, InputError
from ansptr.progress import log
from ansptr.store.files import Json
from ansptr.store.folders import copy_folder, kind_of, new_folder, open_folder
from ansptr.store.manifests import ModelManifest, Scores, Trial
from ansptr.store.outputs import beside
from ansptr.training.watch import SCORE_NAMES, score_text

SWEEP = "{}.sweep"
_ORDER = ("learning_rate", "optimizer", "hidden", "dropout", "epochs")  # in a trial's name


def grid(settings: Mapping[str, list[Any]]) -> list[Json]:
    """Each combination of the settings that have several values."""
    names = dict.fromkeys(name for name in (*_ORDER, *settings) if len(settings.get(name, ())) > 1)
    return [dict(zip(names, values, strict=True)) for values in product(*map(settings.__getitem__, names))]


def trial_folder(output: Path, trial: Json) -> Path:
    """The same in any grid, so that a sweep can be widened before it ends."""
    name = ",".join(f"{key.replace('_', '-')}={value}" for key, value in trial.items())
    return beside(output, SWEEP) / name if trial else output


def run_trials(trials: Iterable[tuple[Json, Callable[[], Scores]]], metric: str) -> list[Trial]:
    """The best first."""
    rows, trials = [], list(trials)
    for number, (settings, train) in enumerate(trials, start=1):
        log.info("Trial %d of %d: %s", number, len(trials), settings)
        try:
            rows.append(Trial(settings, train()))
        except DivergedError as error:
            log.warning("Trial %d failed: %s", number, error)
            rows.append(Trial(settings, {}))
    rows.sort(key=lambda row: -row.validation.get(metric, -1))
    if not rows[0].validation:
        raise InputError("every trial diverged; try a lower --learning-rate")
    log.info("%s", _table(rows))
    return rows


def keep_best(rows: list[Trial], output: Path) -> None:
    """The trials' logs stay; their models go."""
    folders = [trial_folder(output, row.settings) for row in rows]
    manifest = open_folder(folders[0], ModelManifest)
    manifest.sweep = rows
    with new_folder(output, manifest) as folder:
        copy_folder(folders[0], folder)
    for folder in filter(kind_of, folders):
        shutil.rmtree(folder)


def _table(rows: list[Trial]) -> str:
    keys = list(rows[0].validation)
    cells = [[*rows[0].settings, *(SCORE_NAMES[key] for key in keys)]]
    for row in rows:
        scores = [score_text(key, row.validation[key]) if row.validation else "diverged" for key in keys]
        cells.append([*map(str, row.settings.values()), *scores])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.rjust, line, widths, strict=True)) for line in cells)
