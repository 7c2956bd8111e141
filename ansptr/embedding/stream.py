"""A corpus as word ids in a file, cut into stretches that are shuffled and held out whole."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ansptr.store.files import Array

BREAK = 0  # the end of a line or a text, which no window crosses
RARE = 1  # any word under the minimum count
FIRST_WORD = 2

_LONGEST_STRETCH = 512
_MOST_HELD_OUT = 40_000  # tokens


@dataclass(frozen=True)
class Stream:
    path: Path  # int32, numbered as the tokens were first met
    ids: Array  # the file's numbers to word ids
    words: list[str]  # commonest first; word `i` has the id `FIRST_WORD + i`
    counts: Array  # (id,)
    seed: int = 0  # picks what is held out

    @property
    def tokens(self) -> int:
        return int(self.counts[RARE:].sum())

    @property
    def stretch(self) -> int:
        return int(np.clip(self.counts.sum() // 50, 8, _LONGEST_STRETCH))

    def hold_out(self) -> tuple[Array, Array]:
        """The stretches to train on, and those to validate on."""
        stretches = np.random.default_rng(self.seed).permutation(-(-self.counts.sum() // self.stretch))
        held_out = np.clip(len(stretches) // 10, 1, _MOST_HELD_OUT // self.stretch)
        return stretches[held_out:], stretches[:held_out]

    def training_counts(self) -> Array:
        held_out = self.read(self.hold_out()[1])
        counts = self.counts - np.bincount(held_out, minlength=len(self.counts))
        return np.asarray(np.maximum(counts, 0))  # `read` adds breaks of its own

    def read(self, stretches: Array) -> Array:
        """These stretches' ids, end to end, each followed by a break."""
        rows = np.full((len(stretches), self.stretch + 1), BREAK, np.int32)
        with self.path.open("rb") as file:
            for row, stretch in zip(rows, stretches.tolist(), strict=True):
                file.seek(stretch * row[:-1].nbytes)
                file.readinto(row[:-1].data)
        return self.ids.take(rows.ravel())
