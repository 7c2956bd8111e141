"""Train a model on tensors, and export it as a SavedModel."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from ansptr.builtin import model_folder
from ansptr.cli.shell import SAMPLE_MODEL, SAMPLE_TENSORS, both_or_sample, number, print_json
from ansptr.models.architecture import ARCHITECTURES, DEFAULT_MODEL
from ansptr.progress import log
from ansptr.runtime import start_tensorflow
from ansptr.storage import Json
from ansptr.training.recipe import OPTIMIZERS

_SETTINGS: dict[str, Json] = {
    "epochs": {"type": number(int, 1), "help": "passes over the data"},
    "minutes": {"type": number(float, 0.001), "help": "a time budget, which the learning rate follows"},
    "seed": {"type": number(int, 0, 2**31)},
    "learning_rate": {"type": number(float, 1e-9)},
    "optimizer": {"choices": OPTIMIZERS},
    "batch_size": {"type": number(int, 1)},
    "negatives": {"type": number(float, 0, 1.001), "help": "passages without the answer, per question"},
    "hidden": {"type": number(int, 1), "help": "units in each LSTM"},
    "dropout": {"type": number(float, 0, 1)},
    "bidirectional": {"action": BooleanOptionalAction, "help": "match-lstm's encoder"},
    "second_pointer": {
        "action": BooleanOptionalAction,
        "help": "match-lstm's pointer that finds the end first",
    },
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tensors", nargs="?", type=Path, metavar="TENSORS", help="from midprocess")
    parser.add_argument("out", nargs="?", type=Path, metavar="MODEL", help="the folder to write")
    add_training_options(parser)


def add_training_options(parser: ArgumentParser) -> None:
    parser.add_argument("--model", choices=ARCHITECTURES, help=f"default: {DEFAULT_MODEL}")
    parser.add_argument(
        "--init", type=model_folder, metavar="MODEL", help="fine-tune this model, or 'starter'"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model")
    parser.add_argument("--restart", action="store_true", help="discard an unfinished run's checkpoint")
    group = parser.add_argument_group("settings (each model has its own defaults)")
    for name, keywords in _SETTINGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", **keywords)


def run(arguments: Namespace) -> None:
    from ansptr.training.plan import check_output

    given = (arguments.tensors, arguments.out)
    tensors, out = both_or_sample(given, (SAMPLE_TENSORS, SAMPLE_MODEL), "TENSORS and MODEL")
    check_output(out, overwrite=arguments.overwrite or not arguments.out)
    print_json(stage(tensors, out, arguments))


def stage(tensors: Path, out: Path, options: Namespace) -> Json:
    from ansptr.training.plan import plan_run

    settings = {name: getattr(options, name) for name in _SETTINGS}
    plan = plan_run(tensors, out, options.model, options.init, settings)
    start_tensorflow()
    from ansptr.training.train import train

    scores = train(plan, options.restart)
    log.info("Saved %s, with validation F1 %.1f", out, scores["f1"])
    return scores
