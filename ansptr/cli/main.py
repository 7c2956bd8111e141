"""The `ansptr` command."""

import sys

from ansptr import __version__
from ansptr.cli import (
    ask,
    bundle,
    download,
    embed,
    evaluate,
    import_checkpoint,
    index,
    midprocess,
    model,
    predict,
    preprocess,
    run,
    serve,
    train,
    vectors,
)
from ansptr.cli.shell import Parser, run_command

_COMMANDS = {
    command.__name__.rpartition(".")[2]: command
    for command in (
        ask,
        serve,
        index,
        run,
        preprocess,
        midprocess,
        model,
        train,
        predict,
        evaluate,
        bundle,
        download,
        embed,
        vectors,
    )
} | {"import": import_checkpoint}


def main() -> None:
    parser = Parser(prog="ansptr", description="Exact answers out of your own text.")
    parser.add_argument("--version", action="version", version=__version__)
    listing = parser.add_subparsers(dest="name", metavar="COMMAND", required=True)
    for name, command in _COMMANDS.items():
        listing.add_parser(name, help=command.__doc__)
    # Each command parses its own arguments, as a subparser cannot mix options among paths.
    name = parser.parse_args(sys.argv[1:2]).name
    run_command(_COMMANDS[name], sys.argv[2:], f"ansptr {name}")
