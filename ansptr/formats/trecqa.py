"""TREC-QA in jacana's markup, which looks like XML but does not escape its text."""

import re
from collections.abc import Iterator
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.lines import filled_lines, opening_lines

_OPENING = re.compile(r"<QApairs id=['\"](.+)['\"]>")
_TAG = re.compile(r"</?(QApairs\b.*|question|positive|negative)>")

Lines = Iterator[tuple[int, str]]


def is_trecqa(text: str) -> bool:
    return opening_lines(text)[0].lstrip().startswith("<QApairs")


def read_trecqa(text: str, path: Path) -> Dataset:
    lines = ((number, line.strip()) for number, line in filled_lines(text))
    examples = []
    for number, line in lines:
        if not (opening := _OPENING.fullmatch(line)):
            raise InputError(f"line {number}: expected <QApairs id='...'>")
        sentences = list(_sentences(lines, number))
        if [tag == "<question>" for tag, _ in sentences] != [True] + [False] * (len(sentences) - 1):
            raise InputError(f"line {number}: expected one <question>, and then its candidates")
        example = Example(
            opening[1],
            sentences[0][1],
            "",
            tuple(Gold(sentence) for tag, sentence in sentences if tag == "<positive>"),
            where=f"{path.name} line {number}",
            candidates=tuple(sentence for _, sentence in sentences[1:]),
        )
        examples.append(example)
    return Dataset(examples, task="choice", scores_all_right=False)


def _sentences(lines: Lines, opened_at: int) -> Iterator[tuple[str, str]]:
    for number, tag in lines:
        if tag == "</QApairs>":
            return
        if tag not in ("<question>", "<positive>", "<negative>"):
            raise InputError(f"line {number}: expected <question>, <positive>, <negative> or </QApairs>")
        yield tag, _words(lines, tag, number)
    raise InputError(f"line {opened_at}: <QApairs> is never closed; the file may be cut off")


def _words(lines: Lines, tag: str, opened_at: int) -> str:
    """An element's first line has the words. The others are a parser's annotations."""
    rows: list[str] = []
    for _, line in lines:
        if rows and line == f"</{tag[1:]}":
            return " ".join(rows[0].split())
        if _TAG.fullmatch(line):
            break
        rows.append(line)
    raise InputError(f"line {opened_at}: {tag} is empty or never closed")
