"""The last stage: the best answer to every question of a file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, TypeVar

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example
from ansptr.formats.predictions import Answer
from ansptr.progress import log, progress_bar, some_of

if TYPE_CHECKING:
    from ansptr.choice.ranker import Ranker
    from ansptr.span.reader import Reader

_LONG_LIST, _KEPT_OF_LONG_LIST = 1500, 100


class _Result(Protocol):
    @property
    def problem(self) -> str | None: ...


_AnyResult = TypeVar("_AnyResult", bound=_Result)


def predict(reader: "Reader", dataset: Dataset, abstain: bool) -> dict[str, Answer]:
    """An answer for every id: an empty one on abstaining, or for an unreadable question."""
    results = reader.stream(((e.question, e.context) for e in dataset.examples), abstain=abstain)
    return {
        key: found[0] if found else Answer("", 0, 0, 0.0) for key, found in _by_id(dataset.examples, results)
    }


def predict_rankings(ranker: "Ranker", examples: list[Example]) -> dict[str, list[int]]:
    """Candidate positions for every id, the best first."""
    if any(example.candidates for example in examples):
        ranker = replace(ranker, answers=())  # among lists, an empty one is just empty
    elif not ranker.answers:
        raise InputError("these questions have no context and no candidates; name a model trained on answers")
    return {
        key: positions[: _KEPT_OF_LONG_LIST if len(positions) > _LONG_LIST else None].tolist()
        for key, (positions, *_) in _by_id(examples, ranker.stream(examples))
    }


def _by_id(examples: list[Example], results: Iterable[_AnyResult]) -> Iterator[tuple[str, _AnyResult]]:
    """Shows progress, and at the end names the questions that had a problem."""
    problems = defaultdict(list)
    with progress_bar("Answering", len(examples) if len(examples) > 1000 else 0) as advance:
        for example, result in zip(examples, results, strict=True):
            yield example.id, result
            if result.problem:
                problems[result.problem].append(example.id)
            advance(1)
    for problem, ids in problems.items():
        log.warning("%d left empty because %s: id %s", len(ids), problem, some_of(ids))
