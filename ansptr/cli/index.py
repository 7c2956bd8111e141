"""List, clear or build the search indexes that ask keeps."""

import json
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.errors import InputError
from ansptr.progress import log, printable, some_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "clear", "build"), default="list")
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="only the indexes that hold these; or what to index",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def run(arguments: Namespace) -> None:
    from ansptr.documents.cache import clear, stored_indexes

    if arguments.action == "build":
        from ansptr.documents.collection import Documents

        if not arguments.paths:
            raise InputError("name the files or folders to index")
        Documents.load(arguments.paths).add_vectors()
    is_clearing = arguments.action == "clear"
    found = list((clear if is_clearing else stored_indexes)(arguments.paths))
    if arguments.json:
        print(json.dumps([stored._asdict() for stored in found], default=str))
        return
    for stored in found:
        used = time.strftime("%Y-%m-%d", time.localtime(stored.last_used))
        name = " ".join(some_of(stored.paths, 3).splitlines()) or "(damaged)"
        facts = f"{stored.files:,} files, {stored.size / 1e6:,.1f} MB, last used {used}, in {stored.location}"
        print(printable(f"{'Cleared ' * is_clearing}{name}\n    {facts}"))
    if not found:
        log.info("No index is stored%s.", " for those paths" * bool(arguments.paths))
