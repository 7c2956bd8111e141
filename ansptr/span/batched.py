"""Run a network over passages of any length, in batches of similar lengths."""

from collections.abc import Iterator, Sequence

import numpy as np

from ansptr.runtimes.cores import cores
from ansptr.runtimes.network import Network, on_every_core, pack
from ansptr.runtimes.onnx import OnnxNetwork
from ansptr.store.files import Array
from ansptr.text.windows import Window, windows
from ansptr.vocabulary.features import pad
from ansptr.vocabulary.stored import Vocabulary

_NEARLY = 6  # in cost
_COST_IN_CACHE = 1536  # ONNX Runtime is fastest on batches that fit in a core's cache

_Job = tuple[int, Window]


def passage_logits(
    network: Network, vocabulary: Vocabulary, words: list[str], pairs: Sequence[tuple[Array, Array]]
) -> list[Array]:
    """(2, token) logits for each pair of question ids and passage ids."""
    featurize = vocabulary.featurizer(words)
    logits = [np.empty((2, len(passage)), np.float32) for _, passage in pairs]

    def read(batch: list[_Job]) -> None:
        passages = pad([pairs[i][1][window.start : window.end] for i, window in batch])
        outputs = network(featurize(passages, pad([pairs[i][0] for i, _ in batch])))
        rows = np.stack([outputs["start_logits"], outputs["end_logits"]], axis=1)
        for row, (i, (start, _, own_start, own_end)) in zip(rows, batch, strict=True):
            logits[i][:, own_start:own_end] = row[:, own_start - start : own_end - start]

    on_every_core(read, _batches(pairs, vocabulary, network))
    return logits


def _batches(
    pairs: Sequence[tuple[Array, Array]], vocabulary: Vocabulary, network: Network
) -> Iterator[list[_Job]]:
    sized = [
        (*vocabulary.row_size(len(question), window.end - window.start), i, window)
        for i, (question, passage) in enumerate(pairs)
        for window in windows(len(passage))
    ]
    # Questions are padded too, so among rows of nearly one length those with short questions go together.
    sized.sort(key=lambda row: (row[0], row[1] * row[0] // _NEARLY, len(pairs[row[2]][0])))
    jobs = [((i, window), 1, weight * length) for weight, length, i, window in sized]
    if not isinstance(network, OnnxNetwork):
        return pack(jobs)
    if vocabulary.is_slow:  # int8 takes one scale from all of a call's rows, so they would affect each other
        return ([job] for job, *_ in reversed(jobs))
    return pack(jobs, min(_COST_IN_CACHE, sum(cost for *_, cost in jobs) // cores()))
