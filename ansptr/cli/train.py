"""Train a model on tensors, and export it as a SavedModel."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from pathlib import Path

from ansptr.cli.shell import SAMPLE_MODEL, SAMPLE_TENSORS, both_or_sample, print_json
from ansptr.training.options import flag


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tensors", nargs="?", type=Path, metavar="TENSORS", help="from midprocess")
    parser.add_argument("out", nargs="?", type=Path, metavar="MODEL", help="the folder to write")
    add_training_options(parser)


def add_training_options(parser: ArgumentParser) -> None:
    from ansptr.stages.configure import all_options, model_names

    defaults = "default: match-lstm; for choice questions, cross-encoder or story-hops"
    parser.add_argument("--model", metavar="NAME", help=f"{', '.join(model_names())} ({defaults})")
    parser.add_argument(
        "--init", metavar="MODEL", help="fine-tune this model, 'compact', 'starter' or 'accurate'"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model")
    parser.add_argument("--restart", action="store_true", help="discard an unfinished run's checkpoint")
    options = all_options()
    swept = ", ".join(flag(name) for name, option in options.items() if option.sweeps)
    group = parser.add_argument_group(
        "settings (each model has its own defaults)",
        f"Several values with commas between train every combination and keep the best, for {swept}.",
    )
    for name, option in options.items():
        if option.kind is bool:
            group.add_argument(flag(name), action=BooleanOptionalAction, help=option.help)
        else:
            kind = _several(option.kind) if option.sweeps else option.kind
            group.add_argument(
                flag(name), type=kind, metavar="|".join(option.choices) or "N", help=option.help
            )


def run(arguments: Namespace) -> None:
    from ansptr.stages.train import train

    arguments.overwrite |= not arguments.out
    options = vars(arguments)
    given = (options.pop("tensors"), options.pop("out"))
    if scores := train(
        *both_or_sample(given, (SAMPLE_TENSORS, SAMPLE_MODEL), "TENSORS and MODEL"), **options
    ):
        print_json(scores)


def _several(parse: Callable[[str], object]) -> Callable[[str], list[object]]:
    def parse_each(text: str) -> list[object]:
        return [parse(part.strip()) for part in text.split(",")]

    parse_each.__name__ = parse.__name__  # argparse names it in its message
    return parse_each
