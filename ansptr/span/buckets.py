"""Training windows, padded to a few lengths."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ansptr.store.files import Array, map_array
from ansptr.text.tokens import MAX_QUESTION_TOKENS, PADDING
from ansptr.text.windows import WINDOW
from ansptr.vocabulary.features import pad

PASSAGE_LENGTHS = (64, 92, 102, 112, 124, 138, 154, 174, 200, 236, 288, WINDOW)
QUESTION_LENGTHS = (16, 24, 64, MAX_QUESTION_TOKENS)


class Row(NamedTuple):
    passage: Array
    question: Array
    first: int
    last: int
    negative: bool


@dataclass(frozen=True)
class Bucket:
    folder: Path
    question_length: int
    answer: Array  # (row, 2): first and last tokens, or NO_ANSWER
    negative: Array  # (row,): text that was paired with the question because it lacks the answer

    def read(self, name: str, rows: Array | slice) -> Array:
        """Rows of `passage` or `question` ids, or of their `_mask`s.

        Mapped anew each time, so that what training has read does not stay resident.
        """
        return np.array(map_array(self.folder / f"{name}.npy")[rows])


def save_buckets(rows: Iterable[Row], folder: Path) -> None:
    by_shape: dict[tuple[int, int], list[Row]] = defaultdict(list)
    for row in rows:
        passage_length = PASSAGE_LENGTHS[bisect_left(PASSAGE_LENGTHS, len(row.passage))]
        question_length = QUESTION_LENGTHS[bisect_left(QUESTION_LENGTHS, len(row.question))]
        by_shape[passage_length, question_length].append(row)
    for (passage_length, question_length), members in by_shape.items():
        arrays = {
            "passage": pad([row.passage for row in members], passage_length),
            "question": pad([row.question for row in members], question_length),
            "answer": np.array([(row.first, row.last) for row in members], np.int32),
            "negative": np.array([row.negative for row in members]),
        }
        arrays |= {f"{side}_mask": arrays[side] != PADDING for side in ("passage", "question")}
        target = folder / "buckets" / f"{passage_length:03}x{question_length:03}"
        target.mkdir(parents=True)
        for name, array in arrays.items():
            np.save(target / f"{name}.npy", array)


def load_buckets(folder: Path) -> list[Bucket]:
    return [
        Bucket(
            path,
            int(path.name.partition("x")[2]),
            *(np.load(path / f"{n}.npy") for n in ("answer", "negative")),
        )
        for path in sorted((folder.resolve() / "buckets").glob("*x*"))
    ]
