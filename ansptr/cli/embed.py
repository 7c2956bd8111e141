"""Train word vectors on your own text, and write them in GloVe's text format."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import add_format, number, print_json
from ansptr.embedding.settings import DEFAULTS, LOSSES, settings_for

_NUMBERS = (
    ("dimension", number(int, 2, 4097), "numbers in a vector"),
    ("window", number(int, 1, 65), "words on each side; for nplm, words before"),
    ("min_count", number(int, 1), "rarer words get no vector"),
    ("epochs", number(int, 1), "the most passes (default: more for a smaller corpus)"),
    ("minutes", number(float, 0.001), "the longest time to train for"),
    ("learning_rate", number(float, 1e-6, 10), "at the start"),
    ("subsample", number(float, 0, 1), "thin out words above this share of the corpus; 0 keeps all"),
    ("negatives", number(int, 1, 1001), "noise words for each true neighbour"),
    ("hidden", number(int, 1, 4097), "units in the tanh layer"),
    ("seed", number(int, 0, 2**31), "of the random numbers"),
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "corpus", nargs="+", type=Path, metavar="CORPUS", help="plain text, a folder of it, or a data set"
    )
    parser.add_argument("vectors", type=Path, metavar="VECTORS", help="the file to write")
    parser.add_argument("--model", choices=DEFAULTS, default="skip-gram", help="default: skip-gram")
    add_format(parser)
    for name, kind, meaning in _NUMBERS:
        option = "--" + name.replace("_", "-")
        parser.add_argument(option, type=kind, metavar="N", help=meaning + _defaults(name))
    parser.add_argument("--loss", choices=LOSSES, help="skip-gram's objective" + _defaults("loss"))
    parser.add_argument("--keep-case", action="store_true", help="do not put words in lower case")
    parser.add_argument("--overwrite", action="store_true", help="replace a file that ansptr did not write")


def run(arguments: Namespace) -> None:
    from ansptr.embedding.embed import embed

    options = {name: getattr(arguments, name) for name, _, _ in _NUMBERS}
    settings = settings_for(arguments.model, loss=arguments.loss, keep_case=arguments.keep_case, **options)
    print_json(embed(arguments.corpus, arguments.vectors, settings, arguments.format, arguments.overwrite))


def _defaults(name: str) -> str:
    values = {model: getattr(settings, name, None) for model, settings in DEFAULTS.items()}
    if len(set(values.values())) == 1:
        return "" if values["nplm"] is None else f" (default: {values['nplm']})"
    return f" ({'; '.join(f'{model}: {value}' for model, value in values.items() if value is not None)})"
