"""A batch's tokens as rows of one matrix, so that each dense layer is one product."""

from keras import ops

from ansptr.layers.ops import Tensor


class Packing:
    """Keeps the padding, and so the batch's shape."""

    def __init__(self, real: Tensor) -> None:
        self.real = real  # (batch, token), false on padding

    def pack(self, rows: Tensor) -> Tensor:
        """(batch, token, width) to (token, width)."""
        return ops.reshape(rows, (-1, rows.shape[-1]))

    def unpack(self, tokens: Tensor) -> Tensor:
        return ops.reshape(tokens, (ops.shape(self.real)[0], -1, tokens.shape[-1]))

    def find(self, places: Tensor) -> Tensor:
        """Where the tokens at these (batch, k) places are, as (batch * k,)."""
        batch, length = ops.shape(self.real)
        return ops.reshape(places + length * ops.arange(batch)[:, None], (-1,))


class TightPacking(Packing):
    """Leaves the padding out, which is half of a batch of short texts."""

    def __init__(self, real: Tensor) -> None:
        super().__init__(real)
        flat = ops.reshape(real, (-1,))
        self._kept = ops.reshape(ops.nonzero(flat), (-1,))
        self._places = ops.cumsum(ops.cast(flat, "int32")) - 1  # padding repeats its row's last token

    def pack(self, rows: Tensor) -> Tensor:
        return ops.take(super().pack(rows), self._kept, axis=0)

    def unpack(self, tokens: Tensor) -> Tensor:
        return super().unpack(ops.take(tokens, self._places, axis=0))

    def find(self, places: Tensor) -> Tensor:
        return ops.take(self._places, super().find(places))
