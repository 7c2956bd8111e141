"""One optimiser step: gradients of each part of a batch, summed, then applied."""

import tensorflow as tf
from keras import ops

from ansptr.layers.ops import Tensor, fusing
from ansptr.training.batches import Compiled
from ansptr.training.export import tensor_specs
from ansptr.training.graph import Graph, build_graph
from ansptr.training.optimizer import build_optimizer
from ansptr.training.recipe import Recipe
from ansptr.training.strategy import Strategy
from ansptr.vocabulary.features import Inputs, Layout


class Stepper:
    """Gradients are a pure function of the weights and a batch, so any device can take a part."""

    def __init__(
        self,
        graph: Graph,
        recipe: Recipe,
        strategy: Strategy,
        compile_update: bool,
        targets: Layout | None = None,
    ) -> None:
        self.graph = graph
        self._targets = targets or {}
        self.optimizer = build_optimizer(recipe)
        self.optimizer.build(graph.trainable_variables)
        self.split = strategy.split(recipe.batch_size)
        # The twin computes in bfloat16 from the model's float32 weights, and is never exported.
        is_mixed = recipe.precision == "mixed" if recipe.precision else strategy.has_bfloat16
        self._twin = build_graph(graph.model, "mixed_bfloat16") if is_mixed else graph
        self._weights = [variable.value for variable in graph.trainable_variables]
        batch = tensor_specs(graph.model.layout() | self._targets) | {
            "answer": tf.TensorSpec(graph.model.answer_shape, tf.int32),
            "weight": tf.TensorSpec((None,), tf.float32),
            "seed": tf.TensorSpec((2,), tf.int32),
        }
        signature = [[tf.TensorSpec(weight.shape) for weight in self._weights], batch]
        plain = tf.function(self._gradients, input_signature=signature, autograph=False)
        functions = {
            Compiled.NOTHING: plain,
            Compiled.PARTS: tf.function(self._fused_gradients, input_signature=signature, autograph=False),
            Compiled.WHOLE: tf.function(plain, input_signature=signature, autograph=False, jit_compile=True),
        }
        self._spread = {how: strategy.spread(each, self._weights, batch) for how, each in functions.items()}
        self._update = tf.function(self._apply, autograph=False, jit_compile=compile_update)

    def __call__(self, shards: list[Inputs], learning_rate: float, compiled: Compiled) -> float:
        """Take the step and return the loss."""
        return float(self._update(self._spread[compiled](shards), tf.constant(learning_rate, tf.float32)))

    def _gradients(self, weights: list[Tensor], batch: dict[str, Tensor]) -> list[Tensor]:
        inputs = {name: batch[name] for name in self.graph.model.layout()}
        targets = {name: batch[name] for name in self._targets}
        frozen = [variable.value for variable in self.graph.non_trainable_variables]
        with tf.GradientTape() as tape:
            tape.watch(weights)
            outputs, _ = self._twin.stateless_call(weights, frozen, inputs, seed=batch["seed"])
            loss = ops.sum(self.graph.model.losses(outputs | targets, batch["answer"]) * batch["weight"])
        return [loss, *map(tf.convert_to_tensor, tape.gradient(loss, weights))]

    def _fused_gradients(self, weights: list[Tensor], batch: dict[str, Tensor]) -> list[Tensor]:
        token = fusing.set(True)
        try:
            return self._gradients(weights, batch)
        finally:
            fusing.reset(token)

    def _apply(self, shards: list[list[Tensor]], learning_rate: Tensor) -> Tensor:
        loss, *gradients = (tf.add_n(parts) for parts in zip(*shards, strict=True))
        self.optimizer.learning_rate = learning_rate
        self.optimizer.apply(gradients, self.graph.trainable_variables)
        return loss
