"""The neural probabilistic language model (Bengio et al. 2003), with its full softmax."""

import math
from collections.abc import Iterator

import keras
import numpy as np
import tensorflow as tf
from keras import ops
from numpy.lib.stride_tricks import sliding_window_view

from ansptr.embedding.loop import Batch, Tensor
from ansptr.embedding.settings import NplmSettings
from ansptr.embedding.stream import BREAK
from ansptr.store.files import Array, Json

_LARGEST_BATCH = 512
_FEWEST_STEPS = 50  # in an epoch; a small corpus gets smaller batches
_WEIGHT_DECAY = 0.05


class Nplm(keras.Model):
    """`y = b + W x + U tanh(d + H x)`, where x is the previous words' vectors, end to end."""

    def __init__(self, log_shares: Array, settings: NplmSettings) -> None:
        super().__init__()
        words, width = len(log_shares), settings.window * settings.dimension
        seeds = keras.random.SeedGenerator(settings.seed)
        start = keras.initializers.RandomNormal(stddev=0.1, seed=seeds)
        self.word_table = self.add_weight((words, settings.dimension), start, name="C")
        self.hidden_kernel = self.add_weight((width, settings.hidden), start, name="H")
        self.hidden_bias = self.add_weight((settings.hidden,), "zeros", name="d")
        # W above U, for one product. With these at zero, training starts from the unigram model.
        self.output_kernel = self.add_weight((width + settings.hidden, words), "zeros", name="WU")
        self.output_bias = self.add_weight((words,), keras.initializers.Constant(log_shares), name="b")
        self.built = True

    def logits(self, previous: Tensor) -> Tensor:
        """(batch, window) ids to (batch, word)."""
        x = ops.reshape(ops.take(self.word_table, previous, axis=0), (-1, self.hidden_kernel.shape[0]))
        hidden = ops.tanh(self.hidden_bias + ops.matmul(x, self.hidden_kernel))
        return self.output_bias + ops.matmul(ops.concatenate([x, hidden], 1), self.output_kernel)

    def call(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """The summed loss, and the number of words predicted."""
        losses = ops.sparse_categorical_crossentropy(batch["next"], self.logits(batch["previous"]), True)
        return ops.sum(losses), ops.sum(ops.ones_like(losses))


class NplmLearner:
    """It predicts a line's end and "a rare word" too, as does the unigram model that it starts from."""

    threads = 1  # TensorFlow spreads the large products over the cores itself

    def __init__(self, counts: Array, settings: NplmSettings) -> None:
        """`counts` are those of the training part, so that the held-out part is unseen."""
        self.model = Nplm(np.log((counts + 1) / (counts + 1).sum()).astype(np.float32), settings)
        self._window, self._rate = settings.window, settings.learning_rate
        self._batch_size = int(np.clip(counts.sum() // _FEWEST_STEPS, 16, _LARGEST_BATCH))
        self._optimizer = keras.optimizers.AdamW(weight_decay=_WEIGHT_DECAY)
        self._optimizer.exclude_from_weight_decay([self.model.hidden_bias, self.model.output_bias])
        self._optimizer.build(self.model.trainable_variables)
        self._update = tf.function(self._apply, autograph=False, jit_compile=True)
        self.batch_spec = {
            "previous": tf.TensorSpec((None, settings.window), tf.int32),
            "next": tf.TensorSpec((None,), tf.int32),
        }

    def batches(self, ids: Array, random: np.random.Generator) -> Iterator[Batch]:
        windows = sliding_window_view(np.pad(ids, (self._window, 0), constant_values=BREAK), self._window + 1)
        windows = windows[(windows[:, -2:] != BREAK).any(1)]  # no empty lines
        order = random.permutation(len(windows))
        for first in range(0, len(order), self._batch_size):
            chosen = windows[order[first : first + self._batch_size]]
            backwards = chosen[:, -2::-1]
            in_line = np.logical_and.accumulate(backwards != BREAK, axis=1)
            yield {"previous": np.where(in_line, backwards, BREAK)[:, ::-1], "next": chosen[:, -1]}

    def train(self, batch: dict[str, Tensor], left: Tensor) -> None:
        with tf.GradientTape() as tape:
            loss = self.model.call(batch)[0] / self._batch_size
        gradients = tape.gradient(loss, self.model.trainable_variables)
        self._update([tf.convert_to_tensor(gradient) for gradient in gradients], self._rate * left)

    def describe(self, loss: float) -> Json:
        return {"perplexity": round(math.exp(min(loss, 700)), 1)}

    def vectors(self) -> Array:
        return np.asarray(self.model.word_table.numpy())

    def _apply(self, gradients: list[Tensor], rate: Tensor) -> None:
        self._optimizer.learning_rate = rate
        self._optimizer.apply(gradients, self.model.trainable_variables)
