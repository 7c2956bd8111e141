"""Look into a file of word vectors: neighbours, similar pairs, a plot, and scores."""

import io
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import number
from ansptr.embedding.settings import COMMONEST, TOP_K


def add_arguments(parser: ArgumentParser) -> None:
    count = number(int, 1)
    parser.add_argument("file", type=Path, metavar="FILE", help="GloVe's, word2vec's or fastText's vectors")
    parser.add_argument("words", nargs="*", metavar="WORD", help="list the nearest neighbours of these")
    parser.add_argument("--pairs", action="store_true", help="list the most similar pairs of common words")
    parser.add_argument("--plot", type=Path, metavar="FILE.png", help="draw the common words in a plane")
    parser.add_argument("--font", type=Path, metavar="FILE", help="a font for the plot, if not installed")
    parser.add_argument("--overwrite", action="store_true", help="replace a picture that ansptr did not draw")
    parser.add_argument(
        "--similarity",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="score on rated pairs, such as WordSim-353 or SimLex-999; may be repeated",
    )
    parser.add_argument("--analogies", type=Path, metavar="FILE", help="score on lines of four words")
    parser.add_argument(
        "--top-k", type=count, default=TOP_K, metavar="K", help=f"how many to list (default: {TOP_K})"
    )
    parser.add_argument(
        "--commonest",
        type=number(int, 2),
        metavar="N",
        help=f"words that --pairs and --plot use (default: {COMMONEST})",
    )
    parser.add_argument("--limit", type=number(int, 2), metavar="N", help="read only the first N words")
    parser.add_argument(
        "--dimension", type=count, metavar="N", help="which of a zip's files (default: the widest)"
    )


def run(arguments: Namespace) -> None:
    from ansptr.embedding.report import report_on

    report = report_on(
        arguments.file,
        arguments.words,
        pairs=arguments.pairs,
        plot=arguments.plot,
        font=arguments.font,
        similarity=arguments.similarity,
        analogies=arguments.analogies,
        top_k=arguments.top_k,
        commonest=arguments.commonest,
        limit=arguments.limit,
        dimension=arguments.dimension,
        overwrite=arguments.overwrite,
    )
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal may lack the words' letters
    print(json.dumps(report, indent=2, ensure_ascii=False))
