"""Settle what a run will do, and refuse a bad one before TensorFlow is imported."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from ansptr.errors import InputError
from ansptr.models.architecture import ARCHITECTURES, DEFAULT_MODEL, Architecture
from ansptr.storage import Json, check_replaceable, kind_of, open_folder
from ansptr.tensors.folder import Tensors
from ansptr.training.checkpoint import Checkpoint
from ansptr.training.recipe import RECIPES, Recipe, for_fine_tuning

_PAPER_ANSWER_TOKENS = 15
_LEARNED_DIMENSION = 64  # when there are no frozen vectors


@dataclass(frozen=True)
class Plan:
    tensors: Tensors
    output: Path
    architecture: Architecture
    recipe: Recipe
    max_answer_tokens: int
    init: Path | None

    @property
    def checkpoint(self) -> Checkpoint:
        manifest = self.tensors.manifest
        identity = {"data hash": manifest["input_hash"], "vector hash": manifest["lexicon_hash"]}
        identity |= {
            "model" if key == "name" else key: value for key, value in asdict(self.architecture).items()
        }
        identity |= {
            key: getattr(self.recipe, key) for key in ("optimizer", "batch_size", "negatives", "seed")
        }
        del identity["dropout"]
        output = self.output.resolve()
        return Checkpoint(output.with_name(f"{output.name}.checkpoint.npz"), identity)


def check_output(output: Path, overwrite: bool) -> None:
    if kind_of(output) == "model" and not overwrite:
        raise InputError(f"{output}: holds a finished model; name another folder, or add --overwrite")
    check_replaceable(output, "model")


def plan_run(folder: Path, output: Path, model: str | None, init: Path | None, settings: Json) -> Plan:
    """`settings` override fields of the model's `Architecture` and `Recipe`; None keeps a default."""
    tensors = Tensors.load(folder)
    given = {key: value for key, value in settings.items() if value is not None}
    shape = {f.name: given.pop(f.name) for f in fields(Architecture) if f.name in given}
    answer_tokens = max(_PAPER_ANSWER_TOKENS, tensors.manifest["long_answer_tokens"])
    if init:
        earlier = open_folder(init, "model")
        if earlier["lexicon_hash"] != tensors.manifest["lexicon_hash"]:
            raise InputError(f"{folder}: has other vectors than {init}; rerun midprocess with --init")
        architecture = _continue(earlier["architecture"], shape | ({"name": model} if model else {}))
        recipe = for_fine_tuning(RECIPES[architecture.name])
        answer_tokens = max(answer_tokens, earlier["max_answer_tokens"])
    else:
        architecture = replace(ARCHITECTURES[model or DEFAULT_MODEL], **shape)
        architecture = replace(architecture, vector_dimension=tensors.lexicon.vectors.dimension)
        if not architecture.vector_dimension:
            words = max(1, len(tensors.lexicon.vocabulary))
            architecture = replace(architecture, learned_words=words, learned_dimension=_LEARNED_DIMENSION)
        recipe = RECIPES[architecture.name]
    if architecture.name != "match-lstm" and shape.keys() & {"bidirectional", "second_pointer"}:
        raise InputError(f"--bidirectional and --second-pointer are match-lstm's, not {architecture.name}'s")
    if architecture.name == "match-lstm-paper":
        answer_tokens = _PAPER_ANSWER_TOKENS
    if "minutes" in given:
        given.setdefault("epochs", None)
    return Plan(tensors, output, architecture, replace(recipe, **given), answer_tokens, init)


def _continue(stored: Json, asked: dict[str, Any]) -> Architecture:
    for key, value in asked.items():
        if key != "dropout" and value != stored[key]:
            raise InputError(f"--init fixes the architecture: its {key} is {stored[key]}, not {value}")
    return Architecture(**stored | asked)
