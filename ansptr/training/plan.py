"""A run's configuration: resolved once from the user's options, and then its identity."""

from dataclasses import asdict, dataclass
from pathlib import Path

from ansptr.runtimes.onnx import ONNX_GRAPH
from ansptr.store.builtin import BUILT_IN, STARTER
from ansptr.store.files import Json, hash_files
from ansptr.store.manifests import ModelManifest, TensorsManifest
from ansptr.training.checkpoint import Checkpoint
from ansptr.training.model import Model
from ansptr.training.recipe import Recipe

_BUILT_IN_NAMES = {folder: name for name, folder in BUILT_IN.items()}


@dataclass(frozen=True)
class Plan[AnyModel: Model, AnyRecipe: Recipe]:
    tensors: TensorsManifest
    output: Path
    model: AnyModel
    recipe: AnyRecipe
    init: Path | None

    @property
    def origin(self) -> str:
        if not self.init:
            return "from scratch"
        name = _BUILT_IN_NAMES.get(self.init, self.init)
        return f"fine-tuning {'the ' * (self.init == STARTER)}{name}"

    @property
    def checkpoint(self) -> Checkpoint:
        mine = self.manifest()
        identity = {"data hash": mine.input_hash, "vector hash": mine.tensors_vocabulary_hash}
        shape = {name: value for name, value in asdict(self.model).items() if name != "dropout"}
        origin = {"--init": mine.init}
        return Checkpoint.of(
            self.output, identity | {"model": mine.name} | shape | self.recipe.identity() | origin
        )

    def manifest(self) -> ModelManifest:
        architecture = {"name": self.model.name} | asdict(self.model)
        manifest = manifest_for(self.tensors, architecture)
        manifest.settings = asdict(self.recipe)
        manifest.init = _name_of_weights(self.init) if self.init else None
        return manifest


def manifest_for(tensors: TensorsManifest, architecture: Json) -> ModelManifest:
    return ModelManifest(
        task=tensors.task,
        architecture=architecture,
        input_hash=tensors.input_hash,
        tensors_vocabulary_hash=tensors.vocabulary_hash,
        counts=tensors.counts,
    )


def is_same_run(asked: ModelManifest, stored: ModelManifest) -> bool:
    sources = ("input_hash", "tensors_vocabulary_hash", "init")
    return (
        all(getattr(asked, source) == getattr(stored, source) for source in sources)
        and asked.architecture.items() <= stored.architecture.items()
        and asked.settings.items() <= stored.settings.items()
    )


def _name_of_weights(model: Path) -> str:
    """The index holds every weight's checksum. A built-in model goes by name, as a release may renew it."""
    index = model / "variables" / "variables.index"
    return _BUILT_IN_NAMES.get(model) or hash_files([index if index.exists() else model / ONNX_GRAPH])[:12]
