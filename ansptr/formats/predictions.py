"""Predictions, and their files: {question id: prediction} with its details beside it, or a table."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from ansptr.errors import InputError
from ansptr.formats.example import Example
from ansptr.formats.plain import read_text
from ansptr.progress import log, progress_bar, some_of
from ansptr.store.files import Json, read_json
from ansptr.store.outputs import check_output, new_file

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".jsonl", ".parquet", ".gz", ".zip")
_OUR_HEADER = re.compile(rb"\xef\xbb\xbfid([,\t])question\1answer\1score\1(start\1end|position)\r\n")
# What a spreadsheet would run, which a number is not. A quote in front makes it text.
_FORMULA = re.compile(r"(?![-+][\d.,]+%?\Z)['\s]*[-=+@\t\r]")


class JsonRecord(dict[str, Any]):
    """For a frozen dataclass. Its fields are its items too, so `json.dumps` and pandas take it as it is."""

    def __post_init__(self) -> None:
        self.update(vars(self))


@dataclass(frozen=True)
class Answer(JsonRecord):
    """`text == context[start:end]`, and `score` is the probability that it is right."""

    text: str
    start: int
    end: int
    score: float


class Predictions(dict[str, Any]):
    """{question id: answer}, or for choice questions {question id: [candidate positions, the best first]}.

    `rows` has a dict for each question, with its best answer and that answer's score.
    """

    def __init__(
        self, found: Mapping[str, Any] | None = None, details: Json | None = None, source: str = "predictions"
    ) -> None:
        super().__init__(found or {})
        self.details, self.source = details or {}, source
        self.rows: list[Json] = []

    def add_row(self, example: Example, answer: str, score: float | None, **place: int | None) -> None:
        row = {"id": example.id, "question": example.question, "answer": answer}
        self.rows.append(row | {"score": None if score is None else float(score)} | place)


class _Result(Protocol):
    @property
    def problem(self) -> str | None: ...


def collect[AnyResult: _Result](
    examples: Sequence[Example], results: Iterable[AnyResult]
) -> Iterator[tuple[Example, AnyResult]]:
    """Shows progress, and at the end names the questions that had a problem."""
    problems = defaultdict(list)
    with progress_bar("Answering", len(examples) if len(examples) > 1000 else 0) as advance:
        for example, result in zip(examples, results, strict=True):
            yield example, result
            if result.problem:
                problems[result.problem].append(example.id)
            advance(1)
    for problem, ids in problems.items():
        log.warning("%d left empty because %s: id %s", len(ids), problem, some_of(ids))


def check_predictions_output(path: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    if path.suffix.lower() in _NOT_WRITTEN:
        raise InputError(f"{path}: predictions are written as .json, .csv or .tsv")
    if path.suffix.lower() in _SEPARATORS:
        check_output(path, _is_our_table, inputs=inputs, overwrite=overwrite)
    else:
        check_output(path, _is_our_json, inputs=inputs, overwrite=overwrite)
        check_output(details_path(path), lambda _: bool(_details(path)), inputs=inputs, overwrite=overwrite)


def write_predictions(path: Path, predictions: Predictions) -> None:
    if separator := _SEPARATORS.get(path.suffix.lower()):
        table = csv.writer(text := io.StringIO(), delimiter=separator)
        table.writerow(predictions.rows[0])
        table.writerows(map(inert, row.values()) for row in predictions.rows)
        with new_file(path) as file:
            file.write(text.getvalue().encode("utf-8-sig", errors="replace"))  # the mark tells Excel
        return
    with new_file(path) as file, new_file(details_path(path)) as details:
        details.write(json.dumps(predictions.details).encode())
        for number, (key, value) in enumerate(predictions.items()):
            file.write(f"{',' if number else '{'}\n{json.dumps(key)}: {json.dumps(value)}".encode())
        file.write(b"\n}\n")


def read_predictions(path: Path) -> Predictions:
    if separator := _SEPARATORS.get(path.suffix.lower()):
        return _read_table(path, separator)
    if not isinstance(found := read_json(path, parse_int=cache(int)), dict):  # long rankings share their ints
        raise InputError(f"{path}: expected {{question id: answer}}, as written by predict")
    return Predictions(found, _details(path), str(path))


def details_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.details.json")


def _read_table(path: Path, separator: str) -> Predictions:
    if not _is_our_table(path):
        raise InputError(f"{path}: expected a table as predict wrote it")
    predictions = Predictions(source=str(path))
    for row in csv.DictReader(io.StringIO(read_text(path), newline=""), delimiter=separator):
        key, text = (cell[bool(_FORMULA.match(cell)) :] for cell in (row["id"], row["answer"]))
        predictions[key] = text
        if "start" in row:
            place = {"start": int(row["start"]), "end": int(row["end"])}
            predictions.details[key] = {"text": text, "score": float(row["score"])} | place
    return predictions


def inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _is_our_table(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_OUR_HEADER.match(file.readline(100)))


def _is_our_json(path: Path) -> bool:
    """Any flat JSON looks like predictions, but only ours agrees with its details."""
    try:
        found = read_predictions(path)
    except InputError:
        return False
    if isinstance(found.details.get("answers"), list):
        return all(type(each) is list and {*map(type, each)} <= {int} for each in found.values())
    return bool(found) and found == {key: answer["text"] for key, answer in found.details.items()}


def _details(path: Path) -> Json:
    """Empty unless they are as `predict` writes them."""
    try:
        stored = read_json(details_path(path))
    except FileNotFoundError, InputError:
        return {}
    if not isinstance(stored, dict):
        return {}
    names = {field.name for field in fields(Answer)}
    is_spans = all(isinstance(answer, dict) and answer.keys() == names for answer in stored.values())
    is_pool = stored.keys() == {"answers"} and isinstance(stored["answers"], list)
    return stored if is_spans or is_pool else {}
