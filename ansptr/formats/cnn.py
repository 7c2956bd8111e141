"""CNN/Daily Mail: a `.question` file is URL, story, question, answer and entities, between blank lines."""

import re
from functools import partial
from itertools import groupby
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.lines import filled_lines, opening_lines, read_companion
from ansptr.formats.walk import walk_files
from ansptr.progress import log, printable

_PARTS = ("URL", "story", "question", "answer", "entities")


def is_cnn(text: str) -> bool:
    return bool(re.fullmatch(r"https?://\S+\s*", opening_lines(text)[0])) and "@entity" in text


def read_cnn(text: str, path: Path) -> Dataset:
    return Dataset([_example(text, path)], task="choice")


def read_cnn_folder(folder: Path) -> Dataset:
    skipped: dict[str, str] = {}
    paths = [path for path in walk_files(folder, skipped) if path.suffix == ".question"]
    for path, reason in skipped.items():
        log.warning("Skipped %s: %s", printable(path), reason)
    if not paths:
        raise InputError("is a folder; expected a file of questions, or a folder of .question files")
    return Dataset([read_companion(path, partial(_example, path=path)) for path in paths], task="choice")


def _example(text: str, path: Path) -> Example:
    # Within a part, line numbers rise in step with the count of filled lines.
    runs = groupby(enumerate(filled_lines(text)), key=lambda counted: counted[1][0] - counted[0])
    parts = [[line for _, line in run] for _, run in runs]
    if len(parts) != len(_PARTS):
        last = parts[-1][-1][0] if parts else 1
        raise InputError(f"line {last}: ends after {len(parts)} parts; expected {', '.join(_PARTS)}")
    url, story, question, answer = (" ".join(line.strip() for _, line in part) for part in parts[:-1])
    entities = set()
    for number, line in parts[-1]:
        if not (entity := re.match(r"(@entity\d+):", line)):
            raise InputError(f"line {number}: expected @entityN:name")
        entities.add(entity[1])
    if answer not in entities:
        raise InputError(f"line {parts[3][0][0]}: the answer is not one of the entities")
    candidates = tuple(sorted(entities))
    return Example(
        path.stem, question, story, (Gold(answer),), article=url, where=path.name, candidates=candidates
    )
