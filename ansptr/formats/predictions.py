"""predictions.json, which is {question id: answer}, and the file of details beside it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ansptr.errors import InputError
from ansptr.store.files import read_json
from ansptr.store.outputs import new_file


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


def write_rankings(path: Path, rankings: Mapping[str, list[int]], answers: Sequence[str]) -> None:
    """`answers` are what the positions refer to for questions that list no candidates."""
    with new_file(_details_path(path)) as file:
        file.write(json.dumps({"answers": answers}).encode())
    lines = ",\n".join(f"{json.dumps(key)}: {positions}" for key, positions in rankings.items())
    with new_file(path) as file:
        file.write(f"{{\n{lines}\n}}\n".encode())


def read_predictions(path: Path) -> dict[str, str]:
    texts = read_json(path)
    if not isinstance(texts, dict) or not all(isinstance(text, str) for text in texts.values()):
        raise InputError(f"{path}: expected {{question id: answer}}, as written by predict")
    return texts


def read_rankings(path: Path) -> dict[str, list[int]]:
    rankings = read_json(path)
    if not isinstance(rankings, dict) or not all(
        isinstance(ranking, list) and all(type(place) is int for place in ranking)
        for ranking in rankings.values()
    ):
        raise InputError(f"{path}: expected {{question id: [candidate positions]}}, as written by predict")
    return rankings


def read_ranked_answers(path: Path) -> tuple[str, ...]:
    details = _details_path(path)
    stored = read_json(details) if details.exists() else None
    if not (isinstance(stored, dict) and isinstance(stored.get("answers"), list) and stored["answers"]):
        raise InputError(f"{details}: is needed, as predict wrote it, for questions that list no candidates")
    return tuple(stored["answers"])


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
    for read in (read_predictions, read_rankings) if path.is_file() else ():
        with suppress(InputError):
            if "question" not in read(path):  # a file of one flat row has the same shape as predictions
                return
    raise InputError(f"{path}: exists and is not a predictions file; name another output")


def _details_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.details.json")
