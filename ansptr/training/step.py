"""One optimiser step: gradients of each part of a batch, summed, then applied."""

from concurrent.futures import ThreadPoolExecutor

import keras
import tensorflow as tf
from keras import ops

from ansptr.models.ops import MASKED, Tensor
from ansptr.runtime import cores
from ansptr.tensors.features import Inputs
from ansptr.training.export import input_specs
from ansptr.training.recipe import Recipe

_SMALLEST_SHARD = 15
_CLIP_NORM = 5.0


def worth_compiling(steps_of_one_shape: float) -> bool:
    """XLA takes seconds to compile each shape, and then saves a quarter of each step."""
    return steps_of_one_shape >= 120


def span_loss(outputs: dict[str, Tensor], answer: Tensor, has_null: bool) -> Tensor:
    """(batch,): -log p(start) - log p(end). NO_ANSWER, which is -1, points at the null outcome."""
    logits = ops.stack([outputs["start_logits"], outputs["end_logits"]], 1)  # (batch, 2, passage)
    logits = ops.pad(logits, [(0, 0), (0, 0), (1, 0)], constant_values=0.0 if has_null else MASKED)
    target = ops.one_hot(answer + 1, ops.shape(logits)[-1], dtype=logits.dtype)
    return -ops.sum(target * ops.log_softmax(logits), (1, 2))


class Stepper:
    """`_gradients` and `_apply` are pure functions of tensors, as `strategy.run` needs them."""

    def __init__(self, model: keras.Model, recipe: Recipe, compile_update: bool) -> None:
        self.model = model
        self.optimizer = _optimizer(recipe)
        self.optimizer.build(model.trainable_variables)
        # A recurrent step is too small to split between cores, so each takes a part of the batch.
        on_gpu = bool(tf.config.list_logical_devices("GPU"))
        self.shards = 1 if on_gpu else max(1, min(cores(), recipe.batch_size // _SMALLEST_SHARD))
        self._pool = ThreadPoolExecutor(self.shards)
        spec = input_specs(model) | {
            "answer": tf.TensorSpec((None, 2), tf.int32),
            "weight": tf.TensorSpec((None,), tf.float32),
            "seed": tf.TensorSpec((2,), tf.int32),
        }
        plain = tf.function(self._gradients, input_signature=[spec], autograph=False)
        compiled = tf.function(plain, input_signature=[spec], autograph=False, jit_compile=True)
        self._gradient_functions = {False: plain, True: compiled}
        self._update = tf.function(self._apply, autograph=False, jit_compile=compile_update)

    def __call__(self, shards: list[Inputs], learning_rate: float, compiled: bool) -> float:
        """Take the step and return the loss."""
        gradients = self._gradient_functions[compiled]
        gradients.get_concrete_function()  # traced here, not in two threads at once
        return float(self._update(list(self._pool.map(gradients, shards)), tf.constant(learning_rate)))

    def _gradients(self, batch: dict[str, Tensor]) -> list[Tensor]:
        inputs = {name: batch[name] for name in input_specs(self.model)}
        with tf.GradientTape() as tape:
            outputs = self.model(inputs, seed=batch["seed"])
            losses = span_loss(outputs, batch["answer"], self.model.architecture.has_null)
            loss = ops.sum(losses * batch["weight"])
        gradients = tape.gradient(loss, self.model.trainable_variables)
        return [loss, *map(tf.convert_to_tensor, gradients)]

    def _apply(self, shards: list[list[Tensor]], learning_rate: Tensor) -> Tensor:
        loss, *gradients = (tf.add_n(parts) for parts in zip(*shards, strict=True))
        self.optimizer.learning_rate = learning_rate
        self.optimizer.apply(gradients, self.model.trainable_variables)
        return loss


def _optimizer(recipe: Recipe) -> keras.Optimizer:
    common = {"weight_decay": recipe.weight_decay or None, "global_clipnorm": _CLIP_NORM}
    if recipe.optimizer == "muon":
        return keras.optimizers.Muon(ns_steps=4, **common)
    return {"adam": keras.optimizers.Adam, "adamax": keras.optimizers.Adamax}[recipe.optimizer](**common)
