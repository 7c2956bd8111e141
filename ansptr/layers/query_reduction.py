"""The parts of a query-reduction network (Seo et al., arXiv 1606.04582) that have no weights."""

from keras import ops

from ansptr.layers.ops import MASKED, Tensor


def position_encode(table: Tensor, texts: Tensor) -> Tensor:
    """(word, hidden) and (text, token) to (text, hidden). Some units favour early words, some late."""
    real = ops.cast(texts != 0, "float32")
    length = ops.maximum(ops.sum(real, 1, keepdims=True), 1)
    place = (ops.cumsum(real, 1) - 0.5) / length - 0.5
    leaning = ops.linspace(-2.0, 2.0, table.shape[-1])
    weights = (1 + place[..., None] * leaning) * real[..., None]
    return ops.sum(ops.take(table, texts, axis=0) * weights, 1) * ops.rsqrt(ops.maximum(length / 8, 1))


def survival(log_kept: Tensor, reverse: bool) -> Tensor:
    """(batch, t, i): how much of what sentence i wrote is left at t. It unrolls the recurrence."""
    total = ops.cumsum(log_kept, 1)
    total = log_kept - total if reverse else total
    steps = ops.arange(ops.shape(log_kept)[1])
    reaches = steps[:, None] <= steps if reverse else steps[:, None] >= steps
    return ops.exp(ops.where(reaches, total[:, :, None] - total[:, None], MASKED))


def word_weights(tokens: Tensor, weights: Tensor, words: Tensor) -> Tensor:
    """(batch, sentence, token) and (batch, sentence, 1) to (batch, word): the sum over each word's tokens."""
    batch = ops.shape(tokens)[0]
    places = ops.arange(batch)[:, None, None] * words + tokens
    each = weights * ops.cast(tokens != 0, "float32")
    sums = ops.segment_sum(ops.reshape(each, [-1]), ops.reshape(places, [-1]), batch * words)
    return ops.reshape(sums, (batch, words))
