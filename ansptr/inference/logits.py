"""Run a network over passages of any length, in batches of similar lengths."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from ansptr.runtime import cores
from ansptr.storage import Array
from ansptr.tensors.features import featurize, pad
from ansptr.tensors.lexicon import WordTable
from ansptr.tensors.windows import Window, windows

Network = Callable[..., Mapping[str, Any]]  # named inputs to `start_logits` and `end_logits`

_TOKENS_PER_BATCH = 6144
_USUAL_QUESTION = 24
_MAX_THREADS = 4  # each holds a batch's activations

_Job = tuple[int, Window]


def passage_logits(network: Network, table: WordTable, pairs: Sequence[tuple[Array, Array]]) -> list[Array]:
    """(2, token) logits for each pair of question ids and passage ids."""
    logits = [np.empty((2, len(passage)), np.float32) for _, passage in pairs]

    def read(batch: list[_Job]) -> None:
        passages = pad([pairs[i][1][window.start : window.end] for i, window in batch])
        outputs = network(**featurize(table, passages, pad([pairs[i][0] for i, _ in batch])))
        rows = np.stack([outputs["start_logits"], outputs["end_logits"]], axis=1)
        for row, (i, (start, _, own_start, own_end)) in zip(rows, batch, strict=True):
            logits[i][:, own_start:own_end] = row[:, own_start - start : own_end - start]

    # A recurrent step is too small to split between cores, so each core takes whole batches.
    with ThreadPoolExecutor(min(cores(), _MAX_THREADS)) as pool:
        list(pool.map(read, _batches(pairs)))
    return logits


def _batches(pairs: Sequence[tuple[Array, Array]]) -> Iterator[list[_Job]]:
    # Attention grows with both lengths, so long questions go together, in smaller batches.
    sized = sorted(
        (-(-len(question) // _USUAL_QUESTION), window.end - window.start, i, window)
        for i, (question, passage) in enumerate(pairs)
        for window in windows(len(passage))
    )
    batch: list[_Job] = []
    longest = 0
    for weight, length, i, window in sized:
        if batch and (len(batch) + 1) * weight * max(longest, length) > _TOKENS_PER_BATCH:
            yield batch
            batch, longest = [], 0
        batch.append((i, window))
        longest = max(longest, length)
    if batch:
        yield batch
