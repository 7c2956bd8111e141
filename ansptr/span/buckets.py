"""Training windows, padded to a few lengths."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ansptr.store.files import Array, map_array
from ansptr.text.tokens import MAX_QUESTION_TOKENS, PADDING
from ansptr.text.windows import WINDOW
from ansptr.vocabulary.features import pad

PASSAGE_LENGTHS = (64, 92, 102, 112, 124, 138, 154, 174, 200, 236, 288, WINDOW)
QUESTION_LENGTHS = (16, 24, 64, MAX_QUESTION_TOKENS)
SIDES = ("passage", "question")
NEVER = -1000.0  # a teacher's logit where no answer can start or end


class Row(NamedTuple):
    passage: Array
    question: Array
    first: int
    last: int
    negative: bool
    asked: str  # the question's text
    context: str  # all of it, which rows share
    spans: Array  # of the passage's tokens, in `context`
    teacher: Array | None = None  # (2, token) start and end logits

    @property
    def text(self) -> str:
        """The passage's."""
        return self.context[self.spans[0, 0] : self.spans[-1, 1]]


@dataclass(frozen=True)
class Bucket:
    folder: Path
    question_length: int
    answer: Array  # (row, 2): first and last tokens, or NO_ANSWER
    negative: Array  # (row,): text that was paired with the question because it lacks the answer

    @cached_property
    def lengths(self) -> Array:
        """Each row's tokens, in its passage and question together."""
        return np.asarray(sum(self.read(f"{side}_mask", slice(None)).sum(1) for side in SIDES))

    def read(self, name: str, rows: Array | slice) -> Array:
        """Rows of `passage` or `question` ids, of their `_mask`s, or of the `teacher`'s logits.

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
        arrays |= {f"{side}_mask": arrays[side] != PADDING for side in SIDES}
        if labels := [row.teacher for row in members if row.teacher is not None]:
            arrays["teacher"] = np.full((len(members), 2, passage_length), NEVER, np.float16)
            for padded, logits in zip(arrays["teacher"], labels, strict=True):
                padded[:, : logits.shape[1]] = logits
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
