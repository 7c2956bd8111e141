"""The two tasks, and the one place that looks either up. A task owns all that differs between them."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ansptr.formats.example import Dataset, Example
from ansptr.formats.predictions import Predictions
from ansptr.store.manifests import Scores

if TYPE_CHECKING:
    from ansptr.training.task import Training

TASKS = ("span", "choice")


class Task(Protocol):
    """`span/task.py` or `choice/task.py`. Neither imports any training code until it is asked for."""

    REQUIREMENTS: tuple[str, ...]  # what its bundles need beyond every bundle's

    def predict(
        self, dataset: Dataset, models: Sequence[str | Path], abstain: bool | None
    ) -> Predictions: ...

    def scorable(self, dataset: Dataset) -> list[Example]: ...

    def score(self, dataset: Dataset, predictions: Predictions) -> Scores: ...

    def report(self, dataset: Dataset, predictions: Predictions, title: str) -> str:
        """A page that shows what went wrong."""

    def stored_text(self, model: Path) -> list[str]:
        """Phrases that say which of the user's texts a model holds, beside its words."""

    def training(self) -> Training[Any, Any, Any]: ...


def task_named(name: str) -> Task:
    task: Task = import_module(f"ansptr.{name}.task")
    return task
