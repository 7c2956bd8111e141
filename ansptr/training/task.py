"""What the training stages ask of a task. `span/training.py` and `choice/training.py` answer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from ansptr.formats.example import Example
from ansptr.runtimes.network import Network
from ansptr.store.files import Json
from ansptr.store.manifests import ModelManifest, TensorsManifest
from ansptr.training.batches import Batches
from ansptr.training.model import Model
from ansptr.training.plan import Plan
from ansptr.training.recipe import Recipe
from ansptr.vocabulary.stored import VocabularySource

VALIDATIONS = (0.25, 0.5, 0.75, 0.9)


@dataclass
class Tally:
    """What became of the examples that could not be used as they were."""

    repaired: Counter[str] = field(default_factory=Counter)
    dropped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


class Corpus(Protocol):
    """The content of a tokens folder."""

    @property
    def examples(self) -> list[Any]: ...

    def as_examples(self, rows: Sequence[Any]) -> list[Example]: ...

    def save(self, folder: Path) -> None: ...


class Trainer(Protocol):
    """The task's part in one run."""

    @property
    def batches(self) -> Batches: ...

    @property
    def validations(self) -> tuple[float, ...]:
        """The shares of the run after which it validates, besides its end."""

    def validate(self, network: Network) -> Json:
        """Scores on the validation questions, through the same code as `predict`."""

    def save(self, folder: Path, manifest: ModelManifest, best: Json, network: Network) -> None:
        """Write what a model needs beside its network, and fill in its manifest."""


class Training[Tensors, AnyModel: Model, AnyRecipe: Recipe]:
    metric: str  # the validation score that picks the weights
    models: Mapping[str, type[AnyModel]]
    baselines: tuple[str, ...] = ()  # models that have no network
    words_from: Path | None = None  # the model whose words `midprocess` takes by default
    run_fine_tunes: tuple[str, ...] = ()  # `run` takes the first of these that has the settings named
    distils = False  # its tensors can hold a teacher's logits
    earlier_default_models: tuple[str, ...] = ()  # a run that began with one keeps it
    reads_other_files = False  # a set's answers and validation questions may be in files beside it

    load_corpus: Callable[[Path], Corpus]
    # From a corpus, its rows to train on, and the validation questions. It fills in the manifest.
    save_tensors: Callable[[Any, list[Any], list[Example], VocabularySource, Path, TensorsManifest], None]
    load_tensors: Callable[[Path], Tensors]
    trainer: Callable[[Tensors, Plan[AnyModel, AnyRecipe]], Trainer]

    def tokenize(self, examples: list[Example], tally: Tally) -> Corpus:
        raise NotImplementedError

    def default_model(self, tensors: Tensors, settings: Json) -> str:
        raise NotImplementedError

    def start_of(self, model: str) -> Path | None:
        """The built-in model whose weights it takes by default, if they fit."""
        return None

    def fit(self, model: AnyModel, tensors: Tensors) -> AnyModel:
        """The model with the sizes that a run from scratch takes from the data."""
        raise NotImplementedError

    def lengthen(self, model: AnyModel, recipe: AnyRecipe, tensors: Tensors) -> AnyRecipe:
        """The recipe with a default budget that suits the data."""
        return recipe

    def save_baseline(self, tensors: Tensors, folder: Path, manifest: ModelManifest) -> None:
        raise NotImplementedError
