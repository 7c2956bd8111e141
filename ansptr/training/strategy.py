"""The cores, devices or hosts that share each batch.

Every process holds one copy of the weights, and applies the same summed gradient to it.
"""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from ansptr.errors import InputError
from ansptr.layers.ops import Tensor
from ansptr.progress import log
from ansptr.runtimes.cores import cores
from ansptr.store.files import Array
from ansptr.training.batches import Split
from ansptr.training.cluster import NOT_A_CLUSTER, is_in_cluster
from ansptr.training.missing_gpu import why_no_gpu
from ansptr.vocabulary.features import Inputs

WORKER_LOST = (tf.errors.UnavailableError, tf.errors.AbortedError, tf.errors.CancelledError)
_SMALLEST_SHARD = 15
_BFLOAT16_GPU = (8, 0)  # compute capability

Spread = Callable[[list[Inputs]], list[list[Tensor]]]  # this process's shards to the terms of their sum


class Strategy:
    """One device."""

    is_chief = True
    has_other_processes = False

    def __init__(self) -> None:
        gpus = tf.config.get_visible_devices("GPU")
        capabilities = (
            tf.config.experimental.get_device_details(gpu).get("compute_capability") for gpu in gpus
        )
        self.has_gpu = bool(gpus)
        self.has_bfloat16 = self.has_gpu and all((each or (0, 0)) >= _BFLOAT16_GPU for each in capabilities)

    def __str__(self) -> str:
        return "GPU:0" if self.has_gpu else f"the CPU (cores: {cores()}; no GPU, as {why_no_gpu()})"

    def split(self, batch_size: int) -> Split:
        # A recurrent step is too small to split between cores, so each takes a part of the batch.
        shards = 1 if self.has_gpu else max(1, min(cores(), batch_size // _SMALLEST_SHARD))
        return Split(shards, range(shards))

    def spread(self, gradients: Any, weights: list[tf.Variable], batch: dict[str, tf.TensorSpec]) -> Spread:
        @tf.function(input_signature=[batch], autograph=False)
        def of_shard(shard: dict[str, Tensor]) -> Any:
            return gradients(_values(weights), shard)

        pool = ThreadPoolExecutor(cores())

        def run(shards: list[Inputs]) -> list[list[Tensor]]:
            of_shard.get_concrete_function()  # traced here, not in two threads at once
            return list(pool.map(of_shard, shards))

        return run

    def total(self, values: Array) -> Array:
        """The sum over the processes, each of which must ask."""
        return values

    def from_chief[Value](self, value: Value) -> Value:
        """The chief's `value`, which JSON can hold."""
        text = json.dumps(value).encode() if self.is_chief else b""
        [length] = self.total(np.array([len(text)], float))
        shared = self.total(np.frombuffer(text.ljust(int(length), b"\0"), np.uint8).astype(float))
        return value if self.is_chief else json.loads(shared.astype(np.uint8).tobytes())


class DistributedStrategy(Strategy):
    """Several devices, in one process or many."""

    def __init__(self, strategy: tf.distribute.Strategy) -> None:
        super().__init__()
        self.strategy = strategy
        numbers = strategy.experimental_distribute_values_from_function(lambda c: c.replica_id_in_sync_group)
        first, *others = map(int, strategy.experimental_local_results(numbers))
        self.mine = range(first, first + 1 + len(others))
        self.is_chief = first == 0
        self.has_other_processes = len(self.mine) < strategy.num_replicas_in_sync
        self._sum = tf.function(self._over_replicas, input_signature=[tf.TensorSpec((None,), tf.float64)])

    def __str__(self) -> str:
        return f"{self.strategy.num_replicas_in_sync} devices, with {type(self.strategy).__name__}"

    def split(self, batch_size: int) -> Split:
        return Split(self.strategy.num_replicas_in_sync, self.mine)

    def spread(self, gradients: Any, weights: list[tf.Variable], batch: dict[str, tf.TensorSpec]) -> Spread:
        def on_replica(values: list[Tensor], shard: dict[str, Tensor]) -> Tensor:
            # One flat vector is one message between devices. `strategy.reduce` would go through the CPU.
            flat = tf.concat([tf.reshape(term, [-1]) for term in gradients(values, shard)], 0)
            return tf.distribute.get_replica_context().all_reduce("SUM", flat)

        @tf.function(input_signature=[[batch] * len(self.mine)], autograph=False)
        def run(shards: list[dict[str, Tensor]]) -> list[list[Tensor]]:
            placed = self._place(lambda local: shards[local])
            summed = self.strategy.run(on_replica, (_values(weights), placed))
            flat = self.strategy.experimental_local_results(summed)[0]
            shapes = [tf.TensorShape(()), *(weight.shape for weight in weights)]
            terms = tf.split(flat, [shape.num_elements() for shape in shapes])
            return [[tf.reshape(term, shape) for term, shape in zip(terms, shapes, strict=True)]]

        spread: Spread = run
        return spread

    def total(self, values: Array) -> Array:
        if not self.has_other_processes:
            return values
        return np.asarray(self._sum(np.ravel(values))).reshape(np.shape(values))

    def _over_replicas(self, values: Tensor) -> Tensor:
        return self.strategy.reduce("SUM", self._place(lambda local: values * (1.0 - bool(local))), None)

    def _place(self, value_of: Callable[[int], Any]) -> Any:
        return self.strategy.experimental_distribute_values_from_function(
            lambda context: value_of(context.replica_id_in_sync_group - self.mine.start)
        )


@cache
def choose_strategy() -> Strategy:
    """Call it before TensorFlow runs anything, as hosts can only be joined then."""
    if is_in_cluster():
        log.info("Waiting for the workers that TF_CONFIG names")
        try:
            return DistributedStrategy(tf.distribute.MultiWorkerMirroredStrategy())
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{NOT_A_CLUSTER}: {error}") from None
    devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    return DistributedStrategy(tf.distribute.MirroredStrategy(devices)) if len(devices) > 1 else Strategy()


def _values(weights: list[tf.Variable]) -> list[Tensor]:
    return [tf.convert_to_tensor(weight) for weight in weights]
