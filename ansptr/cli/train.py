"""Train a model on tensors, and export it as a SavedModel."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from pathlib import Path

from ansptr.cli.shell import SAMPLE_MODEL, SAMPLE_TENSORS, both_or_sample, number, print_json
from ansptr.models.architecture import ARCHITECTURES, BASELINES, DEFAULT_MODEL, POOLINGS
from ansptr.progress import log
from ansptr.runtimes.startup import start_tensorflow
from ansptr.store.builtin import model_folder
from ansptr.store.files import Json
from ansptr.training.recipe import OPTIMIZERS, PRECISIONS


def _several(parse: Callable[[str], object]) -> Callable[[str], list[object]]:
    def parse_each(text: str) -> list[object]:
        return list(dict.fromkeys(parse(part.strip()) for part in text.split(",")))

    parse_each.__name__ = parse.__name__  # argparse names it in its message
    return parse_each


def _optimizer(name: str) -> str:
    if name not in OPTIMIZERS:
        raise ArgumentTypeError(f"choose from {', '.join(OPTIMIZERS)}, not {name!r}")
    return name


_SETTINGS: dict[str, Json] = {
    "epochs": {"type": _several(number(int, 1)), "help": "passes over the data"},
    "minutes": {"type": number(float, 0.001), "help": "a time budget, which the learning rate follows"},
    "seed": {"type": number(int, 0, 2**31)},
    "learning_rate": {"type": _several(number(float, 1e-9))},
    "optimizer": {"type": _several(_optimizer), "help": ", ".join(OPTIMIZERS)},
    "weight_decay": {"type": number(float, 0)},
    "batch_size": {"type": number(int, 1), "help": "over all devices together"},
    "precision": {"choices": PRECISIONS, "help": "default: mixed on a GPU that has bfloat16"},
    "negatives": {"type": number(float, 0, 1.001), "help": "passages without the answer, per question"},
    "excerpts": {"type": number(float, 0, 1.001), "help": "share of the run spent on short excerpts"},
    "word_dropout": {"type": number(float, 0, 1), "help": "share of rarer words shown without a vector"},
    "candidates": {"type": number(int, 2), "help": "shown with each choice question"},
    "hidden": {"type": _several(number(int, 1)), "help": "units in each LSTM"},
    "dropout": {"type": _several(number(float, 0, 1))},
    "pooling": {"choices": POOLINGS, "help": "qa-lstm's"},
    "self_attention": {"action": BooleanOptionalAction, "help": "fast-match's; --init can add it"},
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
    parser.add_argument(
        "--model",
        choices=(*ARCHITECTURES, *BASELINES),
        metavar="NAME",
        help=f"%(choices)s (default: {DEFAULT_MODEL}; for choice questions, fast-choice or story-hops)",
    )
    parser.add_argument(
        "--init", type=model_folder, metavar="MODEL", help="fine-tune this model, 'starter' or 'accurate'"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model")
    parser.add_argument("--restart", action="store_true", help="discard an unfinished run's checkpoint")
    group = parser.add_argument_group(
        "settings (each model has its own defaults)",
        "Several values with commas between, for --learning-rate, --optimizer, --hidden, --dropout or "
        "--epochs, train every combination and keep the best.",
    )
    for name, keywords in _SETTINGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", **keywords)


def run(arguments: Namespace) -> None:
    given = (arguments.tensors, arguments.out)
    tensors, out = both_or_sample(given, (SAMPLE_TENSORS, SAMPLE_MODEL), "TENSORS and MODEL")
    arguments.overwrite |= not arguments.out
    print_json(stage(tensors, out, arguments))


def request_of(options: Namespace) -> Json:
    """What was asked for, by which the model that comes of it is known again."""
    asked = {
        key: value
        for key, value in vars(options).items()
        if key not in ("out", "test", "overwrite", "restart")
    }
    return {"options": {key: Path(str(value)).name for key, value in asked.items() if value is not None}}


def stage(folder: Path, out: Path, options: Namespace) -> Json:
    from ansptr.training import sweep
    from ansptr.training.finished import check_output, finished_scores
    from ansptr.training.plan import load_tensors, name_of_weights, plan_run

    tensors = load_tensors(folder)
    sources = [tensors.manifest["input_hash"], tensors.manifest["lexicon_hash"]]
    request = request_of(options) | {"sources": [*sources, options.init and name_of_weights(options.init)]}
    check_output(out, options.overwrite, request)
    if options.model in BASELINES:
        from ansptr.training.baseline import save_baseline

        return save_baseline(tensors, out, options.model, request)

    settings = {name: getattr(options, name) for name in _SETTINGS}
    trials = sweep.grid(settings)
    settings |= {name: settings[name][0] for name in sweep.SWEPT if settings[name]}
    folders = [sweep.trial_folder(out, trial) for trial in trials] if len(trials) > 1 else [out]
    plans = [
        plan_run(tensors, target, options.model, options.init, settings | trial)
        for target, trial in zip(folders, trials, strict=True)
    ]
    start_tensorflow()
    from ansptr.training.strategy import assemble
    from ansptr.training.tasks import METRICS
    from ansptr.training.train import train

    strategy = assemble()
    if len(plans) == 1:
        scores = train(plans[0], strategy, request, options.restart, options.overwrite)
    elif not (scores := strategy.from_chief({} if options.overwrite else finished_scores(out, request))):
        rows = sweep.run_trials(
            trials,
            lambda trial: train(
                plans[trials.index(trial)],
                strategy,
                sweep.trial_request(request, trial),
                options.restart,
                options.restart,
            ),
            METRICS[plans[0].architecture.task],
        )
        scores = rows[0]["validation"]
        if strategy.is_chief:
            sweep.keep_best(rows, out, request)
    if not strategy.is_chief:
        raise SystemExit  # the results are the chief's
    log.info("Saved %s", out)
    return scores
