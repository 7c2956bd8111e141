"""Print a model's layers and weights."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from ansptr.cli.shell import number
from ansptr.models.architecture import ARCHITECTURES, DEFAULT_MODEL
from ansptr.runtimes.startup import start_tensorflow


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=ARCHITECTURES, default=DEFAULT_MODEL)
    parser.add_argument(
        "--dimension", type=number(int, 1), default=50, metavar="N", help="of the word vectors"
    )


def run(arguments: Namespace) -> None:
    start_tensorflow()
    from ansptr.models.catalog import build_model

    model = build_model(replace(ARCHITECTURES[arguments.name], vector_dimension=arguments.dimension))
    print(f"{arguments.name}: {model.count_params():,} weights")
    for layer in model.layers:
        print(f"{layer.name} ({type(layer).__name__}): {layer.count_params():,}")
        for weight in layer.weights:
            print(f"    {weight.name:<26}{tuple(weight.shape)}")
