"""The one training loop."""

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import keras
import numpy as np

from ansptr.errors import DivergedError
from ansptr.progress import log, progress_bar
from ansptr.store.files import Array, Json
from ansptr.training.batches import Batches, Draw
from ansptr.training.checkpoint import Checkpoint, RunState
from ansptr.training.step import Stepper, worth_compiling
from ansptr.training.strategy import WORKER_LOST, Strategy
from ansptr.training.watch import SCORE_NAMES, score_text

_WARM_UP_STEPS = 100
_HOLD = 0.3  # share of the run before the learning rate starts its straight fall to zero
_VALIDATIONS = (0.25, 0.5, 0.75, 0.9, 1.0)  # shares of the run
_PACE_KNOWN = 0.2  # share of a time budget after which its number of steps can be told
_CHECKPOINT_SECONDS = 10.0
_CHECKPOINT_COST = 0.02
_RARE_SHAPE = 0.02  # of the batches; each compiled shape holds memory, however long the run
_BAR_TICKS = 1000
_LOSS_POINTS = 100


class Loop:
    def __init__(
        self,
        model: keras.Model,
        batches: Batches,
        strategy: Strategy,
        checkpoint: Checkpoint,
        validate: Callable[[], Json],
        metric: str,
    ) -> None:
        self.model = model
        self.batches = batches
        self.recipe = batches.recipe
        self.checkpoint = checkpoint
        self.strategy = strategy
        self.validate = validate
        self.metric = metric
        self.steps_per_epoch = batches.per_epoch
        # With only a time budget, a few epochs is a fair first guess.
        self.planned_steps = self.steps_per_epoch * (self.recipe.epochs or 3)
        self.stepper = Stepper(
            model, self.recipe, strategy, compile_update=worth_compiling(self.planned_steps)
        )
        self.variables = [*model.weights, *self.stepper.optimizer.variables]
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
        """Train to the end of the budget, and leave the best weights in the chief's model."""
        self._follow_chief()
        state = self.state
        began = time.monotonic() - state.seconds
        next_checkpoint = time.monotonic() + _CHECKPOINT_SECONDS
        steps = self._steps()
        losses = []
        shown = int(self.progress() * _BAR_TICKS)  # a resumed run's bar covers what is left
        with (
            self._saved_on_losing_a_worker(),
            _deferred_stop() as stops,
            progress_bar("Training", _BAR_TICKS - shown) as advance,
        ):
            while self.progress() < 1:
                before = self.progress()
                losses.append(next(steps))
                if not math.isfinite(losses[-1]):
                    self._give_up()
                    break
                # All processes go by the chief's clock, and stop when any is told to.
                mine = np.array([(time.monotonic() - began) * self.strategy.is_chief, bool(stops)])
                state.seconds, stopping = self.strategy.total(mine).tolist()
                if int(before * _LOSS_POINTS) < int(self.progress() * _LOSS_POINTS):
                    state.losses.append((state.step, float(np.mean(losses))))
                    losses.clear()
                if any(before < share <= self.progress() for share in _VALIDATIONS[:-1]):
                    self.keep_if_best()
                    watch(state)
                if stopping or time.monotonic() > next_checkpoint:
                    next_checkpoint = self._save()
                    watch(state)
                if stopping:
                    log.info("Stopped at step %d. The same command goes on from there.", state.step)
                    raise SystemExit(128 + (stops or [signal.SIGTERM])[0])
                if ticks := int(self.progress() * _BAR_TICKS) - shown:
                    advance(ticks)
                    shown += ticks
            else:
                if not state.history or state.history[-1]["step"] < state.step:
                    self.keep_if_best()
                self._save()
        if self.strategy.is_chief:
            self.model.set_weights(self.best)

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

    def keep_if_best(self) -> None:
        state = self.state
        if not self.strategy.is_chief:
            return
        seen = state.examples - (state.history[-1]["examples"] if state.history else 0)
        entry: Json = {
            "step": state.step,
            "epoch": state.step / self.steps_per_epoch,
            "examples": state.examples,
            "seconds": state.seconds,
            "loss": state.recent_loss / seen if seen else None,
        } | self.validate()
        state.history.append(entry)
        state.recent_loss = 0.0
        if self.best_entry() is entry:
            self.best = self.model.get_weights()
        scores = ", ".join(
            f"{SCORE_NAMES[key]} {score_text(key, entry[key])}" for key in SCORE_NAMES if key in entry
        )
        line = f"Epoch {entry['epoch']:.2f}: validation {scores}"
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
        warm_up = min(_WARM_UP_STEPS, self.planned_steps / 10)
        while True:
            epoch, done = divmod(state.step, self.steps_per_epoch)
            for draw in self.batches.epoch(epoch)[done:]:
                progress = self.progress()
                rate = recipe.learning_rate * min(1, (state.step + 1) / warm_up, (1 - progress) / (1 - _HOLD))
                yield self.take_step(draw, progress < recipe.excerpts, rate)

    def take_step(self, draw: Draw, excerpts: bool, rate: float) -> float:
        """Returns the mean loss."""
        state = self.state
        compiled = self._is_worth_compiling(draw, excerpts)
        shards = self.batches.build(draw, state.step, self.stepper.split, excerpts, compiled)
        total = self.stepper(shards, rate, compiled) * self.recipe.batch_size
        state.step += 1
        state.examples += len(draw.rows)
        state.recent_loss += total
        return total / len(draw.rows)

    def _is_worth_compiling(self, draw: Draw, excerpts: bool) -> bool:
        paced = self.recipe.minutes and self.progress() > _PACE_KNOWN
        steps = self.state.step / self.progress() if paced else self.planned_steps
        phase = self.recipe.excerpts if excerpts else 1 - self.recipe.excerpts
        share = self.batches.alike_per_epoch(draw, excerpts) / self.steps_per_epoch
        return share >= _RARE_SHAPE and worth_compiling(steps * phase * share)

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


@contextmanager
def _deferred_stop() -> Iterator[list[int]]:
    """Collect SIGTERM and Ctrl-C, so that the loop stops between steps, after a checkpoint."""
    received: list[int] = []
    numbers = (signal.SIGTERM, signal.SIGINT)
    handlers = [signal.signal(n, lambda number, _: received.append(number)) for n in numbers]
    try:
        yield received
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
