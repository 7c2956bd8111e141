"""Train a run's Keras graph with Keras' JAX backend, for a GPU machine that has no TensorFlow.

The plan, batches, loss, optimiser, schedule and validation are the package's. Nothing is exported,
and there is no checkpoint. JAX compiles each shape, so batches are padded to a few.
"""

import os
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, NamedTuple

os.environ["KERAS_BACKEND"] = "jax"
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # so that runs can share a GPU

import jax
import keras
import numpy as np

from ansptr.runtimes.network import Network
from ansptr.store.files import Array, Json
from ansptr.training.batches import Batches, Split
from ansptr.training.graph import Graph, build_graph
from ansptr.training.optimizer import build_optimizer, learning_rate
from ansptr.training.plan import Plan
from ansptr.training.task import Trainer
from ansptr.vocabulary.features import Inputs, Layout

_FILLERS = {"choices": -1, "story": -1}  # all else is padded with zeros
_PASSAGE_LENGTHS = np.array([64, 128, 192, 384])
_BATCHES_AHEAD = 4
_SHAPES_SAMPLED = 40


class Padder:
    """Each axis grows to a power of two and never shrinks. A reader has a shape for each few lengths."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.lock = layout, threading.Lock()
        self.shapes: dict[tuple[int, str], Array] = {}

    def __call__(self, inputs: Inputs) -> Inputs:
        width = inputs["passage_mask"].shape[1] if "passage_mask" in inputs else 0
        width = int(_PASSAGE_LENGTHS[_PASSAGE_LENGTHS.searchsorted(width)])
        padded = dict(inputs)
        with self.lock:
            for name, (declared, _) in self.layout.items():
                shape = 2 ** np.ceil(np.log2(inputs[name].shape)).astype(int)
                shape = np.array([fixed or size for fixed, size in zip(declared, shape, strict=True)])
                if name.startswith("passage_"):
                    shape[1] = width
                self.shapes[width, name] = np.maximum(self.shapes.get((width, name), 0), shape)
            shapes = {name: self.shapes[width, name] for name in self.layout}
        for name, shape in shapes.items():
            padded[name] = np.full(shape, _FILLERS.get(name, 0), inputs[name].dtype)
            padded[name][tuple(map(slice, inputs[name].shape))] = inputs[name]
        return padded


class Trained(NamedTuple):
    network: Network  # with the weights that did best on validation
    weights: dict[str, Array]  # those, by their paths
    history: list[Json]


def train(plan: Plan[Any, Any], trainer: Trainer, metric: str, init: Mapping[str, Array]) -> Trained:
    """For the plan's number of epochs, from `init` as far as that has the graph's weights."""
    keras.utils.set_random_seed(plan.recipe.seed)
    graph, optimizer, batches = build_graph(plan.model), build_optimizer(plan.recipe), trainer.batches
    for weight in graph.weights:
        weight.assign(init.get(weight.path, weight.value))
    optimizer.build(graph.trainable_variables)
    weights, frozen, state = (
        [variable.value for variable in each]
        for each in (graph.trainable_variables, graph.non_trainable_variables, optimizer.variables)
    )
    rate_at = [variable.name for variable in optimizer.variables].index("learning_rate")

    def loss_of(weights: list[Any], frozen: list[Any], batch: Inputs) -> Any:
        inputs = {name: batch[name] for name in plan.model.layout()}
        outputs, _ = graph.stateless_call(weights, frozen, inputs, seed=batch["seed"].astype("uint32"))
        targets = {name: batch[name] for name in batches.targets}
        return (plan.model.losses(outputs | targets, batch["answer"]) * batch["weight"]).sum()

    @jax.jit
    def take_step(weights: list[Any], frozen: list[Any], state: list[Any], batch: Inputs) -> Any:
        loss, gradients = jax.value_and_grad(loss_of)(weights, frozen, batch)
        return loss, *optimizer.stateless_apply(state, gradients, weights)

    network_of, steps = _networks(graph, frozen), batches.per_epoch * plan.recipe.epochs
    due = {round(share * steps) for share in (*plan.model.validations, 1)}
    history: list[Json] = []
    best, losses = weights, []
    for step, batch in enumerate(_padded(plan, batches, steps)):
        state[rate_at] = np.float32(learning_rate(plan.recipe, step, steps, step / steps))
        loss, weights, state = take_step(weights, frozen, state, batch)
        losses.append(loss)
        if step + 1 in due:
            entry = {"epoch": (step + 1) / batches.per_epoch, "loss": float(np.mean(jax.device_get(losses)))}
            history.append(entry | trainer.validate(network_of(weights)))
            best = weights if history[-1][metric] >= max(each[metric] for each in history) else best
            losses.clear()
    named = zip([*graph.trainable_variables, *graph.non_trainable_variables], [*best, *frozen], strict=True)
    return Trained(network_of(best), {variable.path: np.asarray(value) for variable, value in named}, history)


def _networks(graph: Graph, frozen: list[Any]) -> Any:
    """A function from weights to a network. All its networks share what has been compiled."""
    forward = jax.jit(lambda weights, frozen, inputs: graph.stateless_call(weights, frozen, inputs)[0])
    pad, tracing = Padder(graph.model.layout()), threading.Lock()

    def network_of(weights: list[Any]) -> Network:
        def network(inputs: Inputs) -> dict[str, Array]:
            with tracing:
                outputs = forward(weights, frozen, pad(inputs))
            return _unpadded({name: outputs[name] for name in outputs.keys() - {"attention"}}, inputs)

        return network

    return network_of


def _unpadded(outputs: Mapping[str, Any], inputs: Inputs) -> dict[str, Array]:
    like = inputs.get("choices", inputs.get("passage_mask"))
    rows: dict[str, Any] = {
        name: inputs[name].shape[:1] for name in ("questions", "candidates") if name in inputs
    }
    shape = inputs["ids"].shape[:1] if like is None else like.shape
    return {
        name: np.asarray(value)[tuple(map(slice, rows.get(name, shape)))] for name, value in outputs.items()
    }


def _padded(plan: Plan[Any, Any], batches: Batches, steps: int) -> Iterator[Inputs]:
    of_loss: Layout = {"answer": (plan.model.answer_shape, "int32"), "weight": ((None,), "float32")}
    pad = Padder(plan.model.layout() | batches.targets | of_loss)

    def build(step: int, draw: Any) -> Inputs:
        [batch] = batches.build(draw, step, Split(1, range(1)), step / steps, False)
        return pad(batch)

    for draw in batches.epoch(0)[:_SHAPES_SAMPLED]:  # so that the shapes seldom grow after compiling
        build(0, draw), build(steps, draw)
    draws = enumerate(chain.from_iterable(map(batches.epoch, range(plan.recipe.epochs))))
    with ThreadPoolExecutor(_BATCHES_AHEAD) as pool:
        coming = deque(pool.submit(build, *each) for each in islice(draws, _BATCHES_AHEAD))
        for each in draws:
            coming.append(pool.submit(build, *each))
            yield coming.popleft().result()
        yield from (batch.result() for batch in coming)
