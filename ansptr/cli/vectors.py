"""Look into a file of word vectors: neighbours, similar pairs, a plot, and scores."""

import io
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import number
from ansptr.errors import InputError
from ansptr.progress import log
from ansptr.store.files import Json

_COMMONEST = 500


def add_arguments(parser: ArgumentParser) -> None:
    count = number(int, 1)
    parser.add_argument("file", type=Path, metavar="FILE", help="GloVe's text format, plain or zipped")
    parser.add_argument("words", nargs="*", metavar="WORD", help="list the nearest neighbours of these")
    parser.add_argument("--pairs", action="store_true", help="list the most similar pairs of common words")
    parser.add_argument("--plot", type=Path, metavar="FILE.png", help="draw the common words in a plane")
    parser.add_argument("--font", type=Path, metavar="FILE", help="a font for the plot, if not installed")
    parser.add_argument(
        "--similarity",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="score on rated pairs, such as WordSim-353 or SimLex-999; may be repeated",
    )
    parser.add_argument("--analogies", type=Path, metavar="FILE", help="score on lines of four words")
    parser.add_argument("--top-k", type=count, default=10, metavar="K", help="how many to list (default: 10)")
    parser.add_argument(
        "--commonest",
        type=number(int, 2),
        metavar="N",
        help=f"words that --pairs and --plot use (default: {_COMMONEST})",
    )
    parser.add_argument("--limit", type=number(int, 2), metavar="N", help="read only the first N words")
    parser.add_argument(
        "--dimension", type=count, metavar="N", help="which of a zip's files (default: the widest)"
    )


def run(arguments: Namespace) -> None:
    from ansptr.embedding import scores
    from ansptr.embedding.space import Space

    _check(arguments)
    # Read first, as they are small and the vectors may take a minute.
    ratings = {str(path): scores.read_ratings(path) for path in arguments.similarity}
    analogies = scores.read_analogies(arguments.analogies) if arguments.analogies else None
    space = Space.read(arguments.file, arguments.dimension, arguments.limit)
    common = space.commonest(arguments.commonest or _COMMONEST)
    report: Json = space.summary()
    if arguments.words:
        report["neighbours"] = {word: space.neighbours(word, arguments.top_k) for word in arguments.words}
    if arguments.pairs:
        report["pairs"] = common.closest_pairs(arguments.top_k)
    if ratings:
        report["similarity"] = {name: scores.similarity_score(space, rows) for name, rows in ratings.items()}
    if analogies:
        report["analogies"] = scores.analogy_score(space, analogies)
    if arguments.plot:
        from ansptr.embedding.plot import draw_words

        draw_words(common, arguments.plot, arguments.font)
        log.info("Wrote %s", arguments.plot)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal may lack the words' letters
    print(json.dumps(report, indent=2, ensure_ascii=False))


def _check(arguments: Namespace) -> None:
    if arguments.plot and arguments.plot.suffix.lower() != ".png":
        raise InputError(f"{arguments.plot}: the picture's name must end in .png")
    if arguments.font and not arguments.plot:
        raise InputError("--font is for --plot")
    if arguments.commonest and not (arguments.plot or arguments.pairs):
        raise InputError("--commonest is for --pairs and --plot")
