"""The third stage: a tensors folder to a model folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from ansptr.errors import InputError, file_errors
from ansptr.progress import log
from ansptr.runtimes.startup import starting_tensorflow
from ansptr.stages.configure import check_model, check_settings, plan_run
from ansptr.stages.sources import PathLike
from ansptr.store.folders import check_replaceable, kind_of, new_folder, open_folder, read_manifest
from ansptr.store.manifests import ModelManifest, Scores, TensorsManifest
from ansptr.store.outputs import only_writer
from ansptr.tasks import task_named
from ansptr.training import sweep
from ansptr.training.checkpoint import Checkpoint
from ansptr.training.cluster import is_chief, is_in_cluster
from ansptr.training.options import Setting
from ansptr.training.plan import Plan, is_same_run, manifest_for
from ansptr.training.watch import check_logs


@file_errors()
def train(
    tensors: PathLike,
    out: PathLike,
    *,
    model: str | None = None,
    init: PathLike | None = None,
    overwrite: bool = False,
    restart: bool = False,
    **settings: Setting,
) -> Scores:
    """Train, or go on from a checkpoint, and export the best weights. Returns their validation scores.

    `settings` are the command's options, as `epochs=2`. A list of values makes a sweep.
    """
    with training_lock(Path(out)):
        return Job(Path(tensors), Path(out), model, init, settings, overwrite, restart).run()


@contextmanager
def training_lock(out: Path) -> Iterator[None]:
    with only_writer(out, "training") if is_chief() else nullcontext():
        yield


class Job:
    """A run or a sweep. Making one changes nothing, and refuses whatever can be refused."""

    def __init__(
        self,
        tensors: Path,
        out: Path,
        model: str | None,
        init: PathLike | None,
        settings: Mapping[str, Setting],
        overwrite: bool,
        restart: bool,
    ) -> None:
        self.out, self.overwrite, self.restart = out, overwrite, restart
        given, manifest = check_settings(settings), open_folder(tensors, TensorsManifest)
        if model is not None:
            check_model(model, manifest.task)
        self.training = task_named(manifest.task).training()
        self.tensors = self.training.load_tensors(tensors)
        self.trials = [] if model in self.training.baselines else sweep.grid(given)
        fixed = {name: values[0] for name, values in given.items()}
        self.plans = [
            plan_run(self.tensors, sweep.trial_folder(out, trial), model, init, fixed | trial, restart)
            for trial in self.trials
        ]
        self.asked = [plan.manifest() for plan in self.plans] or [manifest_for(manifest, {"name": model})]
        self.init = self.plans[0].init if self.plans else None
        if is_chief():
            self._check_outputs()

    def run(self) -> Scores:
        """Empty on a worker other than the chief."""
        is_done = is_chief() and not self.overwrite and self._has_made() and not _has_checkpoint(self.out)
        if self.plans and (is_in_cluster() or not is_done):
            is_done = self._train(is_done)
        elif not is_done and is_chief():
            with new_folder(self.out, self.asked[0]) as folder:
                self.training.save_baseline(self.tensors, folder, self.asked[0])
        if not is_chief():
            return {}
        log.info("%s is already trained" if is_done else "Saved %s", self.out)
        return open_folder(self.out, ModelManifest).validation

    def _check_outputs(self) -> None:
        if kind_of(self.out) == "model" and not self.overwrite and not self._has_made():
            raise InputError(f"{self.out}: holds a finished model; name another folder, or add --overwrite")
        check_replaceable(self.out, ModelManifest, [self.init] if self.init else [])
        for plan in self.plans:
            check_replaceable(plan.output, ModelManifest)
            check_logs(plan.output, self.overwrite)
            if not self.restart:
                plan.checkpoint.state()

    def _has_made(self) -> bool:
        """So that a command which was killed after saving can be run again."""
        if kind_of(self.out) != "model":
            return False
        stored = read_manifest(self.out, ModelManifest)
        tried, trials = [row.settings for row in stored.sweep], [trial for trial in self.trials if trial]
        is_same_grid = len(tried) == len(trials) and all(trial in tried for trial in trials)
        return is_same_grid and any(is_same_run(asked, stored) for asked in self.asked)

    def _train(self, is_done: bool) -> bool:
        resumed = (plan.checkpoint.state().onednn for plan in self.plans if is_chief() and not self.restart)
        with starting_tensorflow(onednn=next((each for each in resumed if each is not None), None)):
            from ansptr.training.strategy import choose_strategy
            from ansptr.training.train import train

            strategy = choose_strategy()

        def run(plan: Plan[Any, Any]) -> Scores:
            if self.restart and is_chief():
                plan.checkpoint.path.unlink(missing_ok=True)
            if scores := strategy.from_chief(self._scores_of_trial(plan) if is_chief() else {}):
                log.info("%s is already trained", plan.output)
                return scores
            return train(plan, self.training.trainer(self.tensors, plan), self.training.metric, strategy)

        if strategy.from_chief(is_done):
            return True
        if len(self.plans) == 1:
            run(self.plans[0])
        else:
            runs = zip(self.trials, (partial(run, plan) for plan in self.plans), strict=True)
            rows = sweep.run_trials(runs, self.training.metric)
            if is_chief():
                sweep.keep_best(rows, self.out)
        return False

    def _scores_of_trial(self, plan: Plan[Any, Any]) -> Scores:
        if (
            self.restart
            or plan.output == self.out
            or not kind_of(plan.output)
            or _has_checkpoint(plan.output)
        ):
            return {}
        stored = open_folder(plan.output, ModelManifest)
        return stored.validation if is_same_run(plan.manifest(), stored) else {}


def _has_checkpoint(model: Path) -> bool:
    return Checkpoint.of(model).path.exists()
