"""Dropout without hidden state: a training step is a pure function of its batch and seed."""

from keras import ops, random

from ansptr.layers.ops import Tensor


class Dropout:
    """Made anew for each forward pass. Without a seed, it is inference and nothing is dropped."""

    def __init__(self, rate: float, seed: Tensor | None) -> None:
        self.rate = rate
        self.seeds = _Seeds(seed)
        self.training = seed is not None

    def __call__(self, x: Tensor) -> Tensor:
        """`x` is (time, batch, width). All steps share one mask, which is cheap to draw."""
        return self._drop(x, (1, *ops.shape(x)[1:]))

    def each(self, x: Tensor) -> Tensor:
        """With a draw for every element."""
        return self._drop(x, ops.shape(x))

    def _drop(self, x: Tensor, mask_shape: tuple[int, ...]) -> Tensor:
        if not self.training or not self.rate:
            return x
        kept = random.uniform(mask_shape, dtype="float32", seed=self.seeds) >= self.rate
        return x * (ops.cast(kept, x.dtype) / (1 - self.rate))


class _Seeds(random.SeedGenerator):
    """Counts on from a tensor. Keras' own keeps a variable, which parallel shards would race for."""

    def __init__(self, seed: Tensor) -> None:
        self.seed = seed

    def next(self, ordered: bool = True) -> Tensor:
        self.seed = self.seed + ops.convert_to_tensor([0, 1], self.seed.dtype)
        return self.seed
