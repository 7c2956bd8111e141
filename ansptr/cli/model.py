"""Print a model's layers and weights."""

from argparse import ArgumentParser, Namespace

from ansptr.cli.shell import number


def add_arguments(parser: ArgumentParser) -> None:
    from ansptr.stages.configure import all_models

    names = [name for name, model in all_models().items() if not model.is_pretrained]
    parser.add_argument("name", nargs="?", choices=names, default="match-lstm")
    parser.add_argument(
        "--dimension", type=number(int, 1), default=50, metavar="N", help="of the word vectors"
    )


def run(arguments: Namespace) -> None:
    from ansptr.runtimes.startup import start_tensorflow
    from ansptr.stages.configure import all_models

    start_tensorflow()
    from ansptr.training.graph import build_graph

    graph = build_graph(all_models()[arguments.name](vector_dimension=arguments.dimension))
    print(f"{arguments.name}: {graph.count_params():,} weights")
    for layer in graph.layers:
        print(f"{layer.name} ({type(layer).__name__}): {layer.count_params():,}")
        for weight in layer.weights:
            print(f"    {weight.name:<26}{tuple(weight.shape)}")
