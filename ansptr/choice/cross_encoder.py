"""Score how well each text answers its question, with a transformer that reads the two together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from ansptr.errors import InputError
from ansptr.runtimes.load import load_network
from ansptr.runtimes.network import Network, on_every_core, pack
from ansptr.runtimes.onnx import RANKER_GRAPH, OnnxNetwork
from ansptr.store.builtin import model_folder
from ansptr.store.files import Array
from ansptr.store.folders import open_folder
from ansptr.store.manifests import ModelManifest
from ansptr.vocabulary.stored import load_vocabulary
from ansptr.vocabulary.word_pieces import POSITIONS, PieceVocabulary

CROSS_ENCODER = "cross-encoder"  # its name in a manifest
_PAIRS_AT_ONCE = 1000
_PIECES_PER_BATCH = 2048


def ranks(manifest: ModelManifest) -> bool:
    """Whether the model is a cross-encoder, or a reader that has one."""
    return manifest.name == CROSS_ENCODER or RANKER_GRAPH in manifest.files


@dataclass(frozen=True)
class CrossEncoder:
    """Threads may share one."""

    network: Network
    vocabulary: PieceVocabulary

    @classmethod
    def load(cls, model: str | Path = "compact") -> Self:
        """The one that `compact` holds, or the folder of an imported cross-encoder."""
        folder = model_folder(model)
        manifest = open_folder(folder, ModelManifest)
        if not ranks(manifest) or not isinstance(vocabulary := load_vocabulary(folder), PieceVocabulary):
            raise InputError(f"{folder}: is a {manifest.name} model; expected a {CROSS_ENCODER}")
        if RANKER_GRAPH in manifest.files:
            return cls(OnnxNetwork(folder / RANKER_GRAPH), vocabulary)
        return cls(load_network(folder, is_transformer=True), vocabulary)

    def score(self, pairs: Iterable[tuple[str, str]]) -> Array:
        """A logit for each (question, text). The end of a text that does not fit in a row is not read."""
        scores: list[float] = []
        waiting = ((question, text) for question, text in pairs)
        while some := list(islice(waiting, _PAIRS_AT_ONCE)):
            scores += self._score(some)
        return np.array(scores, np.float32)

    def _score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        ids = dict(zip(texts, self.vocabulary.first_ids(texts), strict=True))

        def read(batch: list[tuple[str, str]]) -> Array:
            rows = self.vocabulary.rows([(ids[question], ids[text]) for question, text in batch])
            return np.asarray(self.network(rows)["scores"])

        # The longest go first, to end together.
        lengths = {pair: min(len(ids[pair[0]]) + len(ids[pair[1]]), POSITIONS) for pair in pairs}
        distinct = sorted(lengths, key=lambda pair: -lengths[pair])
        # int8 takes its scale from all of a call's rows, so they would affect each other.
        most = 0 if isinstance(self.network, OnnxNetwork) else _PIECES_PER_BATCH
        scores = on_every_core(read, pack(((pair, 1, lengths[pair] + 1) for pair in distinct), most))
        found = dict(zip(distinct, np.concatenate(scores).tolist(), strict=True))
        return [found[pair] for pair in pairs]
