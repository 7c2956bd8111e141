"""Skip-gram (Mikolov et al. 2013), arranged so that a step is a few batched matrix products.

The stream is cut into blocks. Each word of a block is scored against the whole block, and a band of
weights picks out its window. A block's noise words are the batch's own words, dealt out anew. They
need no rows of their own, and a word is pushed away as often as it is pulled, which steadies training.
"""

from collections.abc import Iterator

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from ansptr.embedding.loop import Batch, Tensor
from ansptr.embedding.settings import SkipGramSettings
from ansptr.embedding.stream import BREAK, FIRST_WORD
from ansptr.runtimes.cores import cores
from ansptr.store.files import Array, Json

_BLOCK = 24
_WORDS_PER_STEP = 2048
_FEWEST_STEPS = 50  # in an epoch; a small corpus gets smaller steps
_STEPS_PER_CALL = 8  # a call into TensorFlow costs a sixth of a step, and holds Python's lock
_NOISE_POWER = 0.75
_FIRST_SQUARES = 20.0  # until its squares reach this, a word takes the even steps of plain SGD
_MOST_THREADS = 8
_TOKENS_PER_THREAD = 130_000  # each thread more makes common words' steps smaller, which a small corpus feels
_BURST = 6  # times that even a rare word may be in one batch
_STEADY_PULL = 36.0  # the most that step sizes may add up to, over the pairs that move one row at once


class SkipGram(keras.Model):
    """Called on a batch, it gives the summed loss and the weight of the true pairs."""

    def __init__(self, counts: Array, settings: SkipGramSettings) -> None:
        super().__init__()
        self.window, self.negatives = settings.window, settings.negatives
        self.is_nce = settings.loss == "nce"
        shape, reach = (len(counts), settings.dimension), 1 / settings.dimension
        words, contexts = np.random.default_rng(settings.seed).uniform(-reach, reach, shape), np.zeros(shape)
        if not self.is_nce:
            # Scores start at -log k, as NCE's do. From 0, all rows would rush there at once and overshoot.
            words[:, 0], contexts[:, 0] = np.sqrt(np.log(self.negatives)) * np.array([1, -1])
        self.word_table = self.add_weight(shape, "zeros", name="words")
        self.context_table = self.add_weight(shape, "zeros", name="contexts")
        self.set_weights([words, contexts])
        self.built = True
        # Words turn up as the subsampled corpus has them. These weights make word2vec's noise of that.
        seen, noise = (
            counts * chances_kept(counts, settings.subsample),
            counts**_NOISE_POWER * is_word(counts),
        )
        self.noise_weights = np.divide(noise / noise.sum(), seen / seen.sum(), out=0 * noise, where=seen > 0)

    def call(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        words, contexts = (ops.take(t, batch["ids"], axis=0) for t in (self.word_table, self.context_table))
        return self.loss_of(words, contexts, batch)

    def loss_of(self, words: Tensor, contexts: Tensor, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """From each table's rows for the batch's ids: (block, word, dimension)."""
        lines = batch["lines"]  # (block, word); -1 is padding
        together = ops.logical_and(lines[:, :, None] == lines[:, None, :], lines[:, :, None] >= 0)
        true = ops.cast(together, "float32") * _band(lines.shape[1], self.window)  # (block, word, context)
        pairs = ops.sum(true, 2, keepdims=True)
        weights = ops.take(self.noise_weights.astype(np.float32), batch["ids"])
        noise = _deal(weights)[:, None, :]
        false = self.negatives * pairs * (noise / (ops.sum(noise, 2, keepdims=True) + 1e-9))
        true_loss = true * ops.softplus(-self._logits(words, contexts, weights))
        false_loss = false * ops.softplus(self._logits(words, _deal(contexts), _deal(weights)))
        return ops.sum(true_loss) + ops.sum(false_loss), ops.sum(pairs)

    def _logits(self, words: Tensor, contexts: Tensor, noise_weights: Tensor) -> Tensor:
        scores = ops.einsum("bwd,bcd->bwc", words, contexts)
        if not self.is_nce:
            return scores
        # NCE models p(context | word) as p(context) exp(score), and sets that against k noise words.
        return scores - ops.log(self.negatives * noise_weights + 1e-9)[:, None, :]


def is_word(counts: Array) -> Array:
    return np.arange(len(counts)) >= FIRST_WORD


def chances_kept(counts: Array, subsample: float) -> Array:
    """word2vec's formula, for each id. Breaks and rare words are never kept."""
    ratios = (subsample or 1) * counts[FIRST_WORD:].sum() / np.maximum(counts, 1)
    return np.asarray(np.minimum(np.sqrt(ratios) + ratios, 1) * is_word(counts), np.float32)


def _band(size: int, window: int) -> Array:
    """The chance that a window, whose width word2vec draws at random, reaches from one word to another."""
    distance = np.abs(np.arange(size)[:, None] - np.arange(size))
    return np.asarray((distance > 0) * np.maximum(1 - (distance - 1) / window, 0), np.float32)


def _deal(blocks: Tensor) -> Tensor:
    """The same words in as many blocks, each now drawn from across the batch."""
    return ops.reshape(ops.swapaxes(blocks, 0, 1), (-1, *blocks.shape[1:]))


class SkipGramLearner:
    """Adagrad with one sum of squares a row. Threads update the tables without locks, as in word2vec."""

    def __init__(self, counts: Array, settings: SkipGramSettings) -> None:
        self.model = SkipGram(counts, settings)
        self.threads = min(cores(), _MOST_THREADS, 1 + int(counts.sum()) // _TOKENS_PER_THREAD)
        self._rate = settings.learning_rate
        self._kept = chances_kept(counts, settings.subsample)
        self._block = max(_BLOCK, 4 * settings.window)
        seen = counts * self._kept
        self._blocks = max(4, min(_WORDS_PER_STEP, int(seen.sum()) // _FEWEST_STEPS) // self._block)
        # A common word is in a batch many times, and in each thread's. Its steps add up, and would overshoot.
        repeats = _BURST + self.threads * self._blocks * self._block * seen / seen.sum()
        pairs_at_once = repeats * (settings.window + 1) * (settings.negatives + 1)
        self._largest_sizes = (_STEADY_PULL / pairs_at_once).astype(np.float32)
        self._squares = [tf.Variable(np.full(len(counts), _FIRST_SQUARES, np.float32)) for _ in range(2)]
        self._changes = tf.function(self._row_changes, autograph=False, jit_compile=True)
        self.batch_spec = dict.fromkeys(("ids", "lines"), tf.TensorSpec((None, self._block), tf.int32))

    def batches(self, ids: Array, random: np.random.Generator) -> Iterator[Batch]:
        kept = random.random(len(ids), np.float32) < self._kept[ids]
        ids, lines = ids[kept], (ids == BREAK).cumsum(dtype=np.int32)[kept]
        padding = (0, -len(ids) % (self._blocks * self._block))  # to whole steps, so XLA compiles once
        ids = np.pad(ids, padding).reshape(-1, self._block)
        lines = np.pad(lines, padding, constant_values=-1).reshape(-1, self._block)
        order, size = random.permutation(len(ids)), self._blocks * _STEPS_PER_CALL
        for first in range(0, len(order), size):
            blocks = order[first : first + size]
            yield {"ids": ids[blocks], "lines": lines[blocks]}

    def train(self, batch: dict[str, Tensor], left: Tensor) -> None:
        steps = {name: tf.reshape(x, (-1, self._blocks, self._block)) for name, x in batch.items()}

        def take_step(i: Tensor) -> list[Tensor]:
            self._step({name: x[i] for name, x in steps.items()}, left)
            return [i + 1]

        count = tf.shape(steps["ids"])[0]
        tf.while_loop(lambda i: i < count, take_step, [0], parallel_iterations=1)

    def describe(self, loss: float) -> Json:
        return {"validation_loss": round(loss, 4)}

    def vectors(self) -> Array:
        table = np.asarray(self.model.word_table.numpy())
        # Negative sampling keeps its -log k in a direction that all words share, which swamps their cosines.
        return table if self.model.is_nce else table - table[FIRST_WORD:].mean(0)

    def _step(self, batch: dict[str, Tensor], left: Tensor) -> None:
        # Outside XLA, which would let only one thread have the tables at a time.
        variables = [self.model.word_table.value, self.model.context_table.value, *self._squares]
        found = [tf.gather(variable, batch["ids"]) for variable in variables]
        for variable, change in zip(variables, self._changes(found[:2], found[2:], batch, left), strict=True):
            tf.raw_ops.ResourceScatterAdd(resource=variable.handle, indices=batch["ids"], updates=change)

    def _row_changes(
        self, rows: list[Tensor], squares: list[Tensor], batch: dict[str, Tensor], left: Tensor
    ) -> list[Tensor]:
        """What to add to both tables' rows, then to their sums of squares."""
        with tf.GradientTape() as tape:
            tape.watch(rows)
            loss, _ = self.model.loss_of(rows[0], rows[1], batch)
        gradients = tape.gradient(loss, rows)
        added = [ops.mean(gradient * gradient, 2) for gradient in gradients]
        changes = []
        for gradient, before, new, others in zip(gradients, squares, added, rows[::-1], strict=True):
            largest = ops.take(self._largest_sizes, batch["ids"]) / ops.maximum(_curvature(others), 1.0)
            size = left * ops.minimum(self._rate * ops.rsqrt(before + new), largest)
            changes.append(gradient * -size[:, :, None])
        return changes + added


def _curvature(rows: Tensor) -> Tensor:
    """The typical product of two blocks' rows. Where they are long and aligned, a step overshoots sooner."""
    products = ops.triu(ops.einsum("ad,bd->ab", rows[:, 0], rows[:, 0]), 1)
    return ops.sqrt(2 * ops.mean(products * products))
