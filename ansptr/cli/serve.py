"""Serve a page and an API that answer questions."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli.shell import number


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="files and folders; with none, text is pasted"
    )
    parser.add_argument(
        "--port",
        type=number(int, 0, 65536),
        default=8000,
        metavar="N",
        help="default: 8000; 0 takes a free one",
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="the address to listen on; any but loopback needs a token in the variable ANSPTR_TOKEN",
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="a reader, or an FAQ or choice model for /rank; or one of each",
    )
    parser.add_argument(
        "--feedback",
        type=Path,
        metavar="FILE",
        help="a .jsonl or .csv file for answers that people mark right",
    )
    parser.add_argument("--log-questions", action="store_true", help="write each question to standard error")


def run(arguments: Namespace) -> None:
    from ansptr.server.serve import serve

    serve(
        arguments.paths,
        host=arguments.host,
        port=arguments.port,
        token=os.environ.get("ANSPTR_TOKEN"),
        models=arguments.model,
        feedback=arguments.feedback,
        log_questions=arguments.log_questions,
        announce=lambda address: print(f"Serving at {address} (Ctrl-C ends)", flush=True),
    )
