"""InsuranceQA V1 and V2: words and answers are numbers, looked up in files beside the questions."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.lines import opening_lines, read_companion, tab_rows


def is_insuranceqa(text: str) -> bool:
    return bool(re.match(r"([^\t]+\t)?(idx_\d+ *)+\t\d[\d \t]*$", opening_lines(text)[0]))


def read_insuranceqa(text: str, path: Path) -> Dataset:
    columns = _columns(opening_lines(text)[0].strip().split("\t"))
    words = read_companion(_beside(path, "vocabulary"), _vocabulary)
    spelling = "raw" if ".raw." in path.name else "token"
    name = (
        f"InsuranceQA.label2answer.{spelling}.encoded" if "domain" in columns else "answers.label.token_idx"
    )
    answers = read_companion(_beside(path, name), partial(_answers, words=words))
    examples: list[Example] = []
    for number, cells in tab_rows(text, [len(columns)]):
        row = dict(zip(columns, cells, strict=True))
        example = Example(
            str(len(examples) + 1),
            " ".join(_look_up(row["question"], words, number, "vocabulary")),
            "",
            tuple(map(Gold, _look_up(row["right"], answers, number, name))),
            where=f"{path.name} line {number}",
            candidates=tuple(_look_up(row.get("pool", ""), answers, number, name)),
        )
        examples.append(example)
    return Dataset(examples, task="choice")


def _columns(first_row: list[str]) -> tuple[str, ...]:
    if first_row[0].startswith("idx_"):
        return ("question", "right")  # V1's training file
    if first_row[0][0].isdigit():
        return ("right", "question", "pool")  # V1's others
    return ("domain", "question", "right", "pool")[: max(3, len(first_row))]


def _beside(path: Path, name: str) -> Path:
    for found in (path.with_name(name), path.with_name(f"{name}.gz")):
        if found.is_file():
            return found
    raise InputError(f"InsuranceQA's file {name} is missing: put it, or {name}.gz, beside this one")


def _vocabulary(text: str) -> dict[str, str]:
    return {key: word for _, (key, word) in tab_rows(text, [2])}


def _answers(text: str, words: dict[str, str]) -> dict[str, str]:
    rows = tab_rows(text, [2])
    return {label: " ".join(_look_up(keys, words, number, "vocabulary")) for number, (label, keys) in rows}


def _look_up(keys: str, table: dict[str, str], line: int, table_name: str) -> Iterable[str]:
    try:
        return [table[key] for key in keys.split()]
    except KeyError as error:
        raise InputError(f"line {line}: {error} is not in {table_name}") from None
