"""MCTest: a story a line with four questions, and their answers in a `.ans` file."""

import re
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.lines import filled_lines, opening_lines, read_companion, tab_rows

_LETTERS = "ABCD"
_QUESTIONS = 4
_CELLS_PER_QUESTION = 1 + len(_LETTERS)


def is_mctest(text: str) -> bool:
    first, width = opening_lines(text)[0], 3 + _QUESTIONS * _CELLS_PER_QUESTION
    marked = re.match(r"mc\d+\.\w+\.\d+\t|([^\t]*\t){3}(one|multiple): ", first)
    return bool(marked) or (first.count("\t") == width - 1 and first.count("?\t") >= _QUESTIONS)


def read_mctest(text: str, path: Path) -> Dataset:
    stories = list(tab_rows(text, [3 + _QUESTIONS * _CELLS_PER_QUESTION]))
    answer_file = _answer_file(path)
    keys = read_companion(answer_file, _answer_keys) if answer_file.is_file() else None
    if keys is not None and len(keys) != len(stories):
        raise InputError(f"has {len(stories)} stories, but {answer_file.name} answers {len(keys)}")
    examples = []
    for s, (line, (story_id, _, *cells)) in enumerate(stories):
        story, *cells = (re.sub(r"\\(newline|tab)", " ", cell) for cell in cells)
        for q in range(_QUESTIONS):
            question, *options = cells[q * _CELLS_PER_QUESTION : (q + 1) * _CELLS_PER_QUESTION]
            example = Example(
                f"{story_id}-{q + 1}",
                re.sub(r"^(one|multiple): ", "", question),
                story,
                (Gold(options[keys[s][q]]),) if keys else (),
                article=story_id,
                where=f"{path.name} line {line}",
                candidates=tuple(options),
            )
            examples.append(example)
    return Dataset(examples, task="choice")


def require_answer_file(path: Path) -> None:
    if not (answer_file := _answer_file(path)).is_file():
        raise InputError(f"its answers are missing: put {answer_file.name} beside it")


def _answer_file(path: Path) -> Path:
    beside = path.with_suffix(".ans")
    if beside.is_file() or not path.stem.endswith(".statements"):
        return beside
    # The statements are published in a folder of their own, and share the questions' answers.
    name = f"{path.stem.removesuffix('.statements')}.ans"
    return path.with_name(name) if path.with_name(name).is_file() else path.absolute().parent.parent / name


def _answer_keys(text: str) -> list[list[int]]:
    keys = []
    for number, line in filled_lines(text):
        letters = line.upper().split()
        if len(letters) != _QUESTIONS or not set(letters) <= set(_LETTERS):
            raise InputError(f"line {number}: expected {_QUESTIONS} letters from A to D")
        keys.append([_LETTERS.index(letter) for letter in letters])
    return keys
