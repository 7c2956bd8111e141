"""Training windows, padded to a few lengths."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ansptr.storage import Array, map_array
from ansptr.tensors.features import pad
from ansptr.tensors.windows import WINDOW
from ansptr.text.tokens import MAX_QUESTION_TOKENS, PADDING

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
    passage: Array  # (row, token) ids
    passage_mask: Array
    question: Array
    question_mask: Array
    answer: Array  # (row, 2): first and last tokens, or NO_ANSWER
    negative: Array  # (row,): text that was paired with the question because it lacks the answer


def save_buckets(rows: Iterable[Row], folder: Path) -> None:
    by_shape: dict[tuple[int, int], list[Row]] = defaultdict(list)
    for row in rows:
        passage_length = PASSAGE_LENGTHS[bisect_left(PASSAGE_LENGTHS, len(row.passage))]
        question_length = QUESTION_LENGTHS[bisect_left(QUESTION_LENGTHS, len(row.question))]
        by_shape[passage_length, question_length].append(row)
    for (passage_length, question_length), members in by_shape.items():
        passage = pad([row.passage for row in members], passage_length)
        question = pad([row.question for row in members], question_length)
        answer = np.array([(row.first, row.last) for row in members], np.int32)
        negative = np.array([row.negative for row in members])
        bucket = Bucket(passage, passage != PADDING, question, question != PADDING, answer, negative)
        target = folder / "buckets" / f"{passage_length:03}x{question_length:03}"
        target.mkdir(parents=True)
        for field in fields(Bucket):
            np.save(target / f"{field.name}.npy", getattr(bucket, field.name))


def load_buckets(folder: Path) -> list[Bucket]:
    return [
        Bucket(*(map_array(bucket / f"{field.name}.npy") for field in fields(Bucket)))
        for bucket in sorted((folder / "buckets").glob("*x*"))
    ]
