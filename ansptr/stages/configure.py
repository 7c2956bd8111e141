"""From the user's options to a run's plan. A bad one is refused before TensorFlow is imported."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import msgspec

from ansptr.errors import InputError
from ansptr.stages.sources import PathLike
from ansptr.store.builtin import model_folder
from ansptr.store.files import Json
from ansptr.store.folders import open_folder
from ansptr.store.manifests import ModelManifest, TensorsManifest
from ansptr.tasks import TASKS, task_named
from ansptr.training.checkpoint import Checkpoint
from ansptr.training.model import Model
from ansptr.training.options import Option, Setting, flag, options_of
from ansptr.training.plan import Plan
from ansptr.training.recipe import Recipe


def all_models() -> dict[str, type[Model]]:
    return {name: model for task in TASKS for name, model in task_named(task).training().models.items()}


def model_names() -> dict[str, str]:
    """Those that `--model` can name, each with its task."""
    return {
        name: task
        for task in TASKS
        for training in [task_named(task).training()]
        for name in (*training.models, *training.baselines)
        if name in training.baselines or not training.models[name].is_pretrained or training.start_of(name)
    }


def all_options() -> dict[str, Option]:
    return {name: option for model in all_models().values() for name, option in model.options().items()}


def check_settings(settings: Mapping[str, Setting]) -> dict[str, list[Any]]:
    """The distinct values of each setting that is given."""
    options, checked = all_options(), {}
    for name, value in settings.items():
        if name not in options:
            raise InputError(f"there is no setting {name!r}; choose from {', '.join(options)}")
        values = value if isinstance(value, list | tuple) and value and options[name].sweeps else [value]
        if value is not None:
            checked[name] = list(dict.fromkeys(options[name].check(name, each) for each in values))
    return checked


def check_model(name: str, task: str) -> None:
    if name not in (names := model_names()):
        raise InputError(
            f"--model must be one of {', '.join(names)}, not {name!r}; --init takes a trained model"
        )
    if names[name] != task:
        raise InputError(f"{name} is for {names[name]} questions, and these are {task} questions")


def first_that_suits(names: Sequence[str], settings: Mapping[str, list[Any]]) -> str | None:
    """Of these built-in models, the first that can be fine-tuned with these settings, or else the last."""
    for name in names[:-1]:
        manifest = open_folder(model_folder(name), ModelManifest)
        model = msgspec.convert(manifest.architecture, all_models()[manifest.name])
        shape = ((key, value) for key in settings.keys() & options_of(type(model)) for value in settings[key])
        if settings.keys() <= model.options().keys() and all(model.may_change(*each) for each in shape):
            return name
    return names[-1] if names else None


def plan_run(
    tensors: Any, out: Path, name: str | None, init: PathLike | None, settings: Json, restart: bool = False
) -> Plan[Any, Any]:
    """`tensors` are the task's own. `settings` override fields of the model and of its recipe."""
    manifest: TensorsManifest = tensors.manifest
    training = task_named(manifest.task).training()
    begun, earlier_defaults = (None, {}) if restart else Checkpoint.of(out).begun()
    default = begun if begun in training.earlier_default_models else training.default_model(tensors, settings)
    model: Model | None = None
    folder = None
    if source := init or manifest.init or training.start_of(name or default):
        folder = model_folder(source)
        # What was not named here gives way to a model or a size that was.
        wanted = name or (None if init or manifest.init else default)
        model, mismatch = _continued(folder, manifest, wanted, settings, training.models)
        if mismatch and (init or training.models[name or default].is_pretrained):
            raise InputError(mismatch)
    if model:
        recipe = model.recipe_for_fine_tuning()
    else:
        kind = training.models[name or default]
        shape = {
            key: value for key, value in (earlier_defaults | settings).items() if key in options_of(kind)
        }
        model = training.fit(kind(**shape), tensors)
        folder, recipe = None, model.recipe_from_scratch(manifest.counts["train"])
        recipe = _with_settings(recipe, earlier_defaults)

    for setting in settings.keys() - model.options().keys():
        suited = ", ".join(other for other, kind in all_models().items() if setting in kind.options())
        raise InputError(f"{flag(setting)} is for {suited}, not {model.name}")
    recipe = _with_settings(recipe, settings)
    if "epochs" not in settings:
        recipe = replace(recipe, epochs=None) if recipe.minutes else training.lengthen(model, recipe, tensors)
    return Plan(manifest, out, model, recipe, folder)


def _with_settings(recipe: Recipe, settings: Json) -> Recipe:
    return replace(recipe, **{key: settings[key] for key in settings.keys() & asdict(recipe).keys()})


def _continued(
    folder: Path,
    tensors: TensorsManifest,
    name: str | None,
    settings: Json,
    models: Mapping[str, type[Model]],
) -> tuple[Model | None, str | None]:
    """The model that goes on from the one in this folder, or why there is none."""
    earlier = open_folder(folder, ModelManifest)
    kind = next((kind for kind in models.values() if earlier.name in (kind.name, kind.continues)), None)
    if earlier.vocabulary_hash != tensors.vocabulary_hash and not (kind and kind.reads_text):
        return None, f"the tensors have other vectors than {folder}; rerun midprocess with --init"
    if not kind:
        return None, f"{folder} is a {earlier.name}, which cannot go on with {tensors.task} questions"
    if name not in (None, kind.name):
        return None, f"--init fixes the architecture: it is {kind.name}, not {name}"
    model = msgspec.convert(earlier.architecture, kind)
    shape = {key: value for key, value in settings.items() if key in options_of(kind)}
    for key, value in shape.items():
        if not model.may_change(key, value):
            return None, f"--init fixes the architecture: its {key} is {getattr(model, key)}, not {value}"
    return replace(model, **shape), None
