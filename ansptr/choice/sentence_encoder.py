"""Texts as vectors of unit length, which are near each other if the texts mean the same."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from ansptr.errors import InputError
from ansptr.progress import log
from ansptr.runtimes.load import load_network
from ansptr.runtimes.network import Network, on_every_core
from ansptr.store.builtin import is_imported, model_folder
from ansptr.store.files import Array
from ansptr.store.folders import open_folder
from ansptr.store.hub import can_fetch
from ansptr.store.manifests import ModelManifest
from ansptr.vocabulary.stored import load_vocabulary
from ansptr.vocabulary.word_pieces import PieceVocabulary

SENTENCE_ENCODER = "sentence-encoder"  # its name in a manifest
CHECKPOINT = "sentence-transformers/all-MiniLM-L6-v2"
_LONGEST = 254  # pieces; with its two markers, the most that the checkpoint's makers read
_TEXTS_AT_ONCE = 500
_SLOW_FAILURE, _PAUSE_AFTER_ONE = 1.5, 3600  # seconds
_first_use = threading.Lock()


@dataclass(frozen=True)
class SentenceEncoder:
    """Threads may share one."""

    folder: Path
    network: Network
    vocabulary: PieceVocabulary
    dimension: int

    @classmethod
    def load(cls, model: str | Path = CHECKPOINT) -> Self:
        """A name on Hugging Face, or the folder of an imported sentence encoder."""
        folder = model_folder(model)
        manifest = open_folder(folder, ModelManifest)
        vocabulary = load_vocabulary(folder) if manifest.name == SENTENCE_ENCODER else None
        if not isinstance(vocabulary, PieceVocabulary):
            raise InputError(f"{folder}: is a {manifest.name} model; expected a {SENTENCE_ENCODER}")
        return cls(folder, load_network(folder), vocabulary, manifest.architecture["hidden"])

    def encode(self, texts: Sequence[str], advance: Callable[[int], object] = lambda _: None) -> Array:
        """(text, dimension). The end of a long text is not read. `advance` gets the number just done."""
        vectors = np.empty((len(texts), self.dimension), np.float32)
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            rows = self.vocabulary.first_ids(texts[first : first + _TEXTS_AT_ONCE])
            found = on_every_core(self._read, rows) if rows[1:] else [self._read(rows[0])]
            vectors[first : first + len(rows)] = found
            advance(len(rows))
        return vectors

    def _read(self, pieces: list[int]) -> Array:
        """One row a call, as int8 takes its scale from all the rows."""
        ids = np.array([[*self.vocabulary.opening, *pieces[:_LONGEST], *self.vocabulary.closing]], np.int32)
        inputs = {"ids": ids, "segments": np.zeros_like(ids), "mask": np.ones(ids.shape, bool)}
        return np.asarray(self.network(inputs)["vectors"][0])


def default_encoder() -> SentenceEncoder | None:
    """It is downloaded on first use. Where that cannot be done there is none, and a process says so once."""
    with _first_use:
        return _default_encoder()


@cache
def _default_encoder() -> SentenceEncoder | None:
    from platformdirs import user_cache_path

    failed, began = user_cache_path("ansptr") / "sentence-encoder.failed", time.time()
    is_paused = failed.exists() and abs(began - failed.stat().st_mtime) < _PAUSE_AFTER_ONE
    cause = f"{CHECKPOINT} could not be downloaded"
    try:
        if is_imported(CHECKPOINT) or (not is_paused and can_fetch(CHECKPOINT)):
            return SentenceEncoder.load()
    except (InputError, OSError) as error:
        cause = str(error)
    if time.time() - began > _SLOW_FAILURE:  # such as behind a firewall; not every command should wait
        with suppress(OSError):
            failed.parent.mkdir(parents=True, exist_ok=True)
            failed.touch()
    log.warning("Searching without sentence vectors, which finds fewer rewordings: %s", cause)
    return None
