"""The `ansptr` command."""

from ansptr import __version__
from ansptr.cli import ask, bundle, download, evaluate, midprocess, model, predict, preprocess, run, train
from ansptr.cli.shell import Parser, execute

_COMMANDS = (ask, run, preprocess, midprocess, model, train, predict, evaluate, bundle, download)


def main() -> None:
    parser = Parser(prog="ansptr", description="Exact answers out of your own text.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for command in _COMMANDS:
        name = command.__name__.rpartition(".")[2]
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(command=command)
    execute(parser)
