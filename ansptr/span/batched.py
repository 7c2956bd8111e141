"""Run a network over passages of any length, in batches of similar lengths."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ansptr.runtimes.network import Network, on_every_core
from ansptr.store.files import Array
from ansptr.text.windows import Window, windows
from ansptr.vocabulary.features import Featurizer, pad

# From a question's length and a passage's to a row's cost for each token, and its number of tokens.
RowSize = Callable[[int, int], tuple[int, int]]

_COST_PER_BATCH = 6144
_USUAL_QUESTION = 24
_PIECE_COST = 6
_NEARLY = 6  # in cost

_Job = tuple[int, Window]


def two_sided_size(question: int, passage: int) -> tuple[int, int]:
    """Attention grows with both lengths, so long questions go together, in smaller batches."""
    return -(-question // _USUAL_QUESTION), passage


def joined_size(question: int, passage: int) -> tuple[int, int]:
    return _PIECE_COST, question + passage


def passage_logits(
    network: Network, featurize: Featurizer, size: RowSize, pairs: Sequence[tuple[Array, Array]]
) -> list[Array]:
    """(2, token) logits for each pair of question ids and passage ids."""
    logits = [np.empty((2, len(passage)), np.float32) for _, passage in pairs]

    def read(batch: list[_Job]) -> None:
        passages = pad([pairs[i][1][window.start : window.end] for i, window in batch])
        outputs = network(featurize(passages, pad([pairs[i][0] for i, _ in batch])))
        rows = np.stack([outputs["start_logits"], outputs["end_logits"]], axis=1)
        for row, (i, (start, _, own_start, own_end)) in zip(rows, batch, strict=True):
            logits[i][:, own_start:own_end] = row[:, own_start - start : own_end - start]

    on_every_core(read, _batches(pairs, size))
    return logits


def _batches(pairs: Sequence[tuple[Array, Array]], size: RowSize) -> Iterator[list[_Job]]:
    sized = [
        (*size(len(question), window.end - window.start), i, window)
        for i, (question, passage) in enumerate(pairs)
        for window in windows(len(passage))
    ]
    # Questions are padded too, so among rows of nearly one length those with short questions go together.
    sized.sort(key=lambda row: (row[0], row[1] * row[0] // _NEARLY, len(pairs[row[2]][0])))
    batch: list[_Job] = []
    longest = 0
    for weight, length, i, window in sized:
        if batch and (len(batch) + 1) * weight * max(longest, length) > _COST_PER_BATCH:
            yield batch
            batch, longest = [], 0
        batch.append((i, window))
        longest = max(longest, length)
    if batch:
        yield batch
