"""Settle what a run will do, and refuse a bad one before TensorFlow is imported."""

import math
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from ansptr.choice.tensors import ChoiceTensors
from ansptr.errors import InputError
from ansptr.models.architecture import ARCHITECTURES, DEFAULT_MODEL, Architecture
from ansptr.span.tensors import Tensors
from ansptr.store.builtin import STARTER
from ansptr.store.files import Json, hash_files
from ansptr.store.folders import open_folder, task_of
from ansptr.training.checkpoint import Checkpoint
from ansptr.training.recipe import RECIPES, Recipe, for_fine_tuning
from ansptr.vocabulary.words import WordVocabulary

_PAPER_ANSWER_TOKENS = 15
_LEARNED_DIMENSION = 64  # when there are no frozen vectors
_FROM_SCRATCH_RATE = 0.002
_QUESTIONS_PER_CLASS = 3  # from here up, answers are classes to learn, not texts to match
_ENOUGH_FROM_SCRATCH = 500  # questions; with fewer, what the starter knows is worth more
_MOST_EPOCHS = 150
_SMALL_SET = 1000  # questions
_MOST_SLOWING = 4
_ONLY_FOR = {
    "bidirectional": ("match-lstm",),
    "second_pointer": ("match-lstm",),
    "self_attention": ("fast-match", "fast-choice"),
    "pooling": ("qa-lstm",),
    "candidates": (
        "fast-choice",
        "story-hops",
        "qa-lstm",
        "qa-lstm-cnn",
        "qa-lstm-attention",
        "stacked-blstm",
    ),
    "word_dropout": ("match-lstm", "match-lstm-paper", "fast-match"),
    **dict.fromkeys(
        ("negatives", "excerpts", "precision"),
        ("match-lstm", "match-lstm-paper", "fast-match", "transformer"),
    ),
}


@dataclass(frozen=True)
class Plan:
    tensors: Tensors | ChoiceTensors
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
        identity["--init"] = self.init and name_of_weights(self.init)
        return Checkpoint.of(self.output, identity)


def load_tensors(folder: Path) -> Tensors | ChoiceTensors:
    return (Tensors if task_of(open_folder(folder, "tensors")) == "span" else ChoiceTensors).load(folder)


def plan_run(
    tensors: Tensors | ChoiceTensors, output: Path, model: str | None, init: Path | None, settings: Json
) -> Plan:
    """`settings` override fields of the model's `Architecture` and `Recipe`; None keeps a default."""
    given = {key: value for key, value in settings.items() if value is not None}
    shape = {f.name: given.pop(f.name) for f in fields(Architecture) if f.name in given}
    answer_tokens = max(_PAPER_ANSWER_TOKENS, tensors.manifest.get("long_answer_tokens", 0))
    if isinstance(tensors, ChoiceTensors) and not init:
        model = model or _default_choice_model(tensors)
        has_starter_words = open_folder(STARTER, "model")["lexicon_hash"] == tensors.manifest["lexicon_hash"]
        if model == "fast-choice" and has_starter_words and shape.keys() <= {"dropout"}:
            init = STARTER
    if init:
        earlier = open_folder(init, "model")
        if earlier.get("lexicon_hash") != tensors.manifest["lexicon_hash"]:
            raise InputError(f"the tensors have other vectors than {init}; rerun midprocess with --init")
        stored = asdict(Architecture(**earlier["architecture"]))
        if isinstance(tensors, ChoiceTensors) and stored["name"] == "fast-match":
            stored |= {"name": "fast-choice", "view": "matching"}
        architecture = _continue(stored, shape | ({"name": model} if model else {}))
        recipe = for_fine_tuning(architecture.name)
        answer_tokens = max(answer_tokens, earlier.get("max_answer_tokens", 0))
    else:
        architecture = _from_scratch(replace(ARCHITECTURES[model or DEFAULT_MODEL], **shape), tensors)
        recipe = RECIPES[architecture.name]
        if architecture.name == "fast-choice":
            recipe = replace(recipe, learning_rate=_FROM_SCRATCH_RATE)
        if architecture.name == "story-hops":
            # A high rate stops it learning a small set by heart, but only unsettles it on a large one.
            slowing = min(_MOST_SLOWING, max(1, tensors.manifest["counts"]["train"] / _SMALL_SET))
            recipe = replace(recipe, learning_rate=recipe.learning_rate / slowing)

    _check_suits(architecture, task_of(tensors.manifest), [*shape, *given])
    if "self_attention" not in shape:  # a run that began before it was the default goes on without it
        began_with = Checkpoint.of(output, {}).stored_identity()
        if began_with.get("model") == architecture.name and not began_with["self_attention"]:
            architecture = replace(architecture, self_attention=False)
    if architecture.name == "match-lstm-paper":
        answer_tokens = _PAPER_ANSWER_TOKENS
    if "minutes" in given:
        given.setdefault("epochs", None)
    recipe = replace(recipe, **given)
    if isinstance(tensors, ChoiceTensors) and recipe.epochs and "epochs" not in given:
        steps = math.ceil(sum(len(row.right) for row in tensors.train.examples) / recipe.batch_size)
        recipe = replace(
            recipe, epochs=max(recipe.epochs, min(_MOST_EPOCHS, round(recipe.least_steps / steps)))
        )
    return Plan(tensors, output, architecture, recipe, answer_tokens, init)


def _default_choice_model(tensors: ChoiceTensors) -> str:
    examples = tensors.train.examples
    is_pooled = len({row.options for row in examples}) == 1
    are_classes = len(examples) >= max(_ENOUGH_FROM_SCRATCH, _QUESTIONS_PER_CLASS * len(tensors.answers))
    return "story-hops" if is_pooled and are_classes else "fast-choice"


def _from_scratch(architecture: Architecture, tensors: Tensors | ChoiceTensors) -> Architecture:
    if not isinstance(tensors.lexicon, WordVocabulary):
        raise InputError("the tensors hold a transformer's pieces; name it with --init here too")
    words = max(
        1, len(tensors.vocabulary if isinstance(tensors, ChoiceTensors) else tensors.lexicon.vocabulary)
    )
    if not (dimension := tensors.lexicon.vectors.dimension):
        return replace(architecture, learned_words=words, learned_dimension=_LEARNED_DIMENSION)
    if isinstance(tensors, ChoiceTensors):
        architecture = replace(architecture, learned_words=min(words, architecture.learned_words))
    return replace(architecture, vector_dimension=dimension)


def _continue(stored: Json, asked: dict[str, Any]) -> Architecture:
    for key, value in asked.items():
        if value != stored[key] and key != "dropout" and (key, value) != ("self_attention", True):
            raise InputError(f"--init fixes the architecture: its {key} is {stored[key]}, not {value}")
    return Architecture(**stored | asked)


def _check_suits(architecture: Architecture, task: str, settings: list[str]) -> None:
    if architecture.task != task:
        raise InputError(
            f"{architecture.name} is for {architecture.task} questions, and these are {task} questions"
        )
    for setting in settings:
        if architecture.name not in (models := _ONLY_FOR.get(setting, (architecture.name,))):
            raise InputError(
                f"--{setting.replace('_', '-')} is for {', '.join(models)}, not {architecture.name}"
            )


def name_of_weights(model: Path) -> str:
    """The index holds every weight's checksum. The starter goes by name, as a release may renew it."""
    open_folder(model, "model")
    return "starter" if model == STARTER else hash_files([model / "variables" / "variables.index"])[:12]
