"""predictions.json, which is {question id: answer}, and the file of details beside it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from ansptr.errors import InputError
from ansptr.storage import new_file, read_json


@dataclass(frozen=True)
class Answer:
    """`text == context[start:end]`, and `score` is the probability that it is right."""

    text: str
    start: int
    end: int
    score: float


def write_predictions(path: Path, answers: Mapping[str, Answer]) -> None:
    with new_file(_details_path(path)) as file:
        file.write(json.dumps({key: asdict(answer) for key, answer in answers.items()}).encode())
    with new_file(path) as file:
        file.write(json.dumps({key: a.text for key, a in answers.items()}, indent=0).encode() + b"\n")


def read_predictions(path: Path) -> dict[str, str]:
    texts = read_json(path)
    if not isinstance(texts, dict) or not all(isinstance(text, str) for text in texts.values()):
        raise InputError(f"{path}: expected {{question id: answer}}, as written by predict")
    return texts


def read_details(path: Path, texts: Mapping[str, str]) -> dict[str, Answer]:
    """Offsets and scores of the predictions in `path`, where `predict` left them and they still hold."""
    details = _details_path(path)
    try:
        answers = {k: Answer(**v) for k, v in read_json(details).items()} if details.exists() else {}
    except (AttributeError, TypeError):
        raise InputError(f"{details}: is not as predict writes it") from None
    return {key: answer for key, answer in answers.items() if texts.get(key) == answer.text}


def check_replaceable(path: Path) -> None:
    """Arguments in the wrong order must not cost the user a data file."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    try:
        # A file of one flat row has the same shape as predictions.
        if path.is_file() and "question" not in read_predictions(path):
            return
    except InputError:
        pass
    raise InputError(f"{path}: exists and is not a predictions file; name another output")


def _details_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.details.json")
