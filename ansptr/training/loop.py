"""The one training loop."""

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import numpy as np

from ansptr.errors import DivergedError
from ansptr.progress import log, progress_bar
from ansptr.runtimes.signals import DeferredStop
from ansptr.store.files import Array, Json
from ansptr.training.batches import Draw
from ansptr.training.checkpoint import Checkpoint, RunState
from ansptr.training.graph import Graph
from ansptr.training.optimizer import learning_rate
from ansptr.training.step import Stepper
from ansptr.training.strategy import WORKER_LOST, Strategy
from ansptr.training.task import Trainer
from ansptr.training.watch import scores_text

_PACE_KNOWN = 0.2  # share of a time budget after which its number of steps can be told
_CHECKPOINT_SECONDS = 10.0
_CHECKPOINT_COST = 0.02
_REPAYS_COMPILED_UPDATE = 120  # steps
_BAR_TICKS = 1000
_LOSS_POINTS = 100


class Loop:
    def __init__(
        self,
        graph: Graph,
        trainer: Trainer,
        strategy: Strategy,
        checkpoint: Checkpoint,
        validate: Callable[[], Json],
        metric: str,
    ) -> None:
        self.graph = graph
        self.batches = batches = trainer.batches
        self.validations = trainer.validations
        self.recipe = batches.recipe
        self.checkpoint = checkpoint
        self.strategy = strategy
        self.validate = validate
        self.metric = metric
        self.steps_per_epoch = batches.per_epoch
        # With only a time budget, a few epochs is a fair first guess.
        self.planned_steps = self.steps_per_epoch * (self.recipe.epochs or 3)
        self.stepper = Stepper(
            graph, self.recipe, strategy, self.planned_steps >= _REPAYS_COMPILED_UPDATE, batches.targets
        )
        self.variables = [*graph.weights, *self.stepper.optimizer.variables]
        self.state = RunState()
        self.best: list[Array] = []

    def resume(self, state: RunState, values: list[Array], best: list[Array]) -> None:
        self.state, self.best = state, best
        for variable, value in zip(self.variables, values, strict=True):
            variable.assign(value)
        log.info("Resuming from step %d, %.0f%% done", state.step, 100 * self.progress())

    def progress(self) -> float:
        """The share of the budget that is spent: of the epochs or the minutes, whichever is more."""
        epochs, minutes = self.recipe.epochs or math.inf, self.recipe.minutes or math.inf
        by_time = self.state.seconds / (60 * minutes)
        return min(1.0, max(self.state.step / (epochs * self.steps_per_epoch), by_time))

    def run(self, watch: Callable[[RunState], None]) -> None:
        """Train to the end of the budget, and leave the best weights in the chief's graph."""
        self._follow_chief()
        stop = DeferredStop()
        with self._saved_on_losing_a_worker(), stop.listening():
            if self._train(stop, watch):
                log.info("Stopped at step %d. The same command goes on from there.", self.state.step)
                stop.received = stop.received or signal.SIGTERM  # another worker's
        if stop.received:
            raise SystemExit(128 + stop.received)
        if self.strategy.is_chief:
            self.graph.set_weights(self.best)

    def _train(self, stop: DeferredStop, watch: Callable[[RunState], None]) -> bool:
        """Returns whether it was told to stop."""
        state, steps, losses = self.state, self._steps(), []
        began = time.monotonic() - state.seconds
        next_checkpoint = time.monotonic() + _CHECKPOINT_SECONDS
        shown = int(self.progress() * _BAR_TICKS)
        with progress_bar("Training", _BAR_TICKS, shown) as advance:
            while True:
                before = self.progress()
                state.is_validation_due |= before == 1 and not self._is_validated()
                if state.is_validation_due and self.strategy.is_chief and not stop.received:
                    self._keep_if_best(stop)
                    began = began if state.step else time.monotonic()  # the budget starts with the first step
                    watch(state)
                # A lone process stops here. Several must first agree to, which they do after a step.
                if before == 1 or (stop.received and not self.strategy.has_other_processes):
                    self._save()
                    return bool(stop.received)
                losses.append(next(steps))
                if not math.isfinite(losses[-1]):
                    self._give_up()
                    return False
                # All processes go by the chief's clock, and stop when any is told to.
                mine = np.array([(time.monotonic() - began) * self.strategy.is_chief, bool(stop.received)])
                state.seconds, stopping = self.strategy.total(mine).tolist()
                if int(before * _LOSS_POINTS) < int(self.progress() * _LOSS_POINTS):
                    state.losses.append((state.step, float(np.mean(losses))))
                    losses.clear()
                state.is_validation_due |= any(
                    before < share <= self.progress() for share in self.validations
                )
                if stopping or time.monotonic() > next_checkpoint:
                    next_checkpoint = self._save()
                    watch(state)
                if stopping:
                    return True
                if ticks := int(self.progress() * _BAR_TICKS) - shown:
                    advance(ticks)
                    shown += ticks

    def _is_validated(self) -> bool:
        return bool(self.state.history) and self.state.history[-1]["step"] == self.state.step

    @contextmanager
    def _saved_on_losing_a_worker(self) -> Iterator[None]:
        """A step changes nothing until its gradients have arrived, so the state is whole."""
        try:
            yield
        except WORKER_LOST:
            self._save()
            raise

    def _follow_chief(self) -> None:
        """Only the chief has read the checkpoint, so hosts need no shared disk."""
        self.state.step, self.state.seconds = self.strategy.from_chief((self.state.step, self.state.seconds))
        if self.strategy.has_other_processes:
            for variable in self.variables:
                variable.assign(self.strategy.total(variable.numpy().astype(float) * self.strategy.is_chief))

    def _keep_if_best(self, stop: DeferredStop) -> None:
        state, scores = self.state, None
        with stop.interruptible():
            scores = self.validate()
        if not scores:
            return
        seen = state.examples - (state.history[-1]["examples"] if state.history else 0)
        entry: Json = {
            "step": state.step,
            "epoch": state.step / self.steps_per_epoch,
            "examples": state.examples,
            "seconds": state.seconds,
            "loss": state.recent_loss / seen if seen else None,
        } | scores
        state.history.append(entry)
        state.recent_loss, state.is_validation_due = 0.0, False
        if self.best_entry() is entry:
            self.best = self.graph.get_weights()
        line = f"Epoch {entry['epoch']:.2f}: validation {scores_text(entry)}"
        if seen:
            left = timedelta(seconds=round(state.seconds * (1 / self.progress() - 1)))
            line += (
                f"; loss {entry['loss']:.3f}, {state.examples / state.seconds:.0f} examples/s, {left} left"
            )
        log.info(line)

    def best_entry(self) -> Json:
        """Of equal scores the later, which has had more training."""
        return max(reversed(self.state.history), key=lambda entry: entry[self.metric])

    def _steps(self) -> Iterator[float]:
        """Yields the loss of one step after another."""
        state, recipe = self.state, self.recipe
        while True:
            epoch, done = divmod(state.step, self.steps_per_epoch)
            for draw in self.batches.epoch(epoch)[done:]:
                progress = self.progress()
                rate = learning_rate(recipe, state.step, self.planned_steps, progress)
                yield self.take_step(draw, progress, rate)

    def take_step(self, draw: Draw, progress: float, rate: float) -> float:
        """Returns the mean loss."""
        state = self.state
        is_paced = self.recipe.minutes and self.progress() > _PACE_KNOWN
        steps = state.step / self.progress() if is_paced else self.planned_steps
        compiled = self.batches.worth_compiling(draw, progress, steps)
        shards = self.batches.build(draw, state.step, self.stepper.split, progress, compiled)
        total = self.stepper(shards, rate, compiled) * self.recipe.batch_size
        state.step += 1
        state.examples += len(draw.rows)
        state.recent_loss += total
        return total / len(draw.rows)

    def _save(self) -> float:
        """Write a checkpoint, and return when the next is due."""
        began = time.monotonic()
        if self.strategy.is_chief:
            self.checkpoint.save(self.state, self.variables, self.best)
        return began + max(_CHECKPOINT_SECONDS, (time.monotonic() - began) / _CHECKPOINT_COST)

    def _give_up(self) -> None:
        cause = f"the loss is not a number at step {self.state.step}; try a lower --learning-rate"
        if not self.strategy.from_chief(bool(self.best)):
            if self.strategy.is_chief:
                self.checkpoint.path.unlink(missing_ok=True)
            raise DivergedError(cause)
        log.warning("Stopping with the best weights so far: %s", cause)
