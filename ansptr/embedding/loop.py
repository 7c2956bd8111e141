"""Passes over the stream, keeping the weights that do best on the held-out part."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Protocol

import keras
import numpy as np
import tensorflow as tf

from ansptr.embedding.settings import Settings
from ansptr.embedding.stream import Stream
from ansptr.errors import InputError
from ansptr.progress import log, progress_bar
from ansptr.store.files import Array, Json

Tensor = Any
Batch = dict[str, Array]

_STRETCHES_PER_LOAD = 128  # read and shuffled together, by one thread
_PATIENCE = 2  # epochs without a better validation loss
_TOKENS_TO_SEE = 7_000_000  # sets the number of epochs, between these two:
_FEWEST_EPOCHS, _MOST_EPOCHS = 2, 10
_DIVERGED = 1.5  # times the untrained loss


class Learner(Protocol):
    model: keras.Model  # from a batch to its summed loss, and the weight to divide that by
    threads: int
    batch_spec: dict[str, tf.TensorSpec]

    def batches(self, ids: Array, random: np.random.Generator) -> Iterator[Batch]: ...
    def train(self, batch: dict[str, Tensor], left: Tensor) -> None: ...  # the share of the run to come
    def describe(self, loss: float) -> Json: ...
    def vectors(self) -> Array: ...


class Training:
    def __init__(self, learner: Learner, stream: Stream, settings: Settings) -> None:
        self.learner, self.stream, self.settings = learner, stream, settings
        self.epochs = settings.epochs or int(
            np.clip(round(_TOKENS_TO_SEE / stream.tokens), _FEWEST_EPOCHS, _MOST_EPOCHS)
        )
        self._random = np.random.default_rng(settings.seed)
        self._stretches, held_out = stream.hold_out()
        self._validation = list(learner.batches(stream.read(held_out), self._random))
        self._measure = _traced(learner.model.call, learner.batch_spec)
        self._train = _traced(learner.train, learner.batch_spec, tf.TensorSpec((), tf.float32))
        self.untrained_loss = self.validation_loss()
        self._began = time.monotonic()

    def run(self) -> Json:
        """Leave the best weights in the model, and return their epoch and validation loss."""
        model = self.learner.model
        best_loss, best_epoch, best_weights = _DIVERGED * self.untrained_loss, 0, []
        for epoch in self._trained_epochs():
            loss = self.validation_loss()
            figures = ", ".join(f"{k.replace('_', ' ')} {v}" for k, v in self.learner.describe(loss).items())
            log.info("Epoch %d of %d: %s", epoch, self.epochs, figures)
            if loss < best_loss:
                best_loss, best_epoch, best_weights = loss, epoch, model.get_weights()
            if epoch - best_epoch >= _PATIENCE:
                break
        if not best_epoch:
            raise InputError("training diverged; lower --learning-rate")
        model.set_weights(best_weights)
        return {"epochs": epoch, "best_epoch": best_epoch} | self.learner.describe(best_loss)

    def validation_loss(self) -> float:
        loss, weight = sum((np.array(self._measure(batch), float) for batch in self._validation), np.zeros(2))
        if not weight:
            fix = "it needs more text, in lines of several words, or a higher --subsample"
            raise InputError(f"the corpus has too few words side by side to validate on; {fix}")
        return float(loss / weight)

    def _trained_epochs(self) -> Iterator[int]:
        """Yields each epoch's number as it ends, until the last or the time limit."""
        count = math.ceil(len(self._stretches) / _STRETCHES_PER_LOAD)
        train = partial(self._train_load, share=1 / (count * self.epochs))
        bar = progress_bar("Training", count * self.epochs)
        self._done = 0.0  # the share of the run that the threads have taken up between them
        with ThreadPoolExecutor(self.learner.threads) as pool, bar as advance:
            try:
                for epoch in range(1, self.epochs + 1):
                    loads = np.array_split(self._random.permutation(self._stretches), count)
                    for _ in pool.map(train, loads, self._random.spawn(count)):
                        advance(1)
                    yield epoch
                    if self._time_used() >= 1:
                        log.info("The time limit ended epoch %d", epoch)
                        return
            finally:
                self._done = 1  # so that an interrupt does not wait for the threads' whole loads

    def _train_load(self, stretches: Array, random: np.random.Generator, share: float) -> None:
        """A load is this `share` of the whole run."""
        if self._time_used() >= 1:
            return
        batches = list(self.learner.batches(self.stream.read(stretches), random))
        for batch in batches:
            # The rate falls to zero at the last epoch or the time limit, whichever is nearer.
            left = 1 - max(self._done, self._time_used())
            if left <= 0:
                return
            self._done += share / len(batches)
            self._train(batch, np.float32(left))

    def _time_used(self) -> float:
        return (time.monotonic() - self._began) / (60 * (self.settings.minutes or math.inf))


def _traced(function: Any, *specs: Any) -> Any:
    """Traced now, not in several threads at once."""
    traced = tf.function(function, input_signature=specs, autograph=False)
    traced.get_concrete_function()
    return traced
