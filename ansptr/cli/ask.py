"""Answer a question from files, folders or standard input."""

import io
import json
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from ansptr.cli.shell import number
from ansptr.errors import InputError
from ansptr.formats.plain import MAX_FILE_BYTES, decode
from ansptr.progress import log

if TYPE_CHECKING:
    from ansptr.documents.collection import Documents, Finding

_LIKELY = 0.1
_CONTROL_CODES = re.compile(r"[\x00-\x1f\x7f-\x9f\s]+")  # a document must not drive the terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s QUESTION [FILE_OR_FOLDER...] [options]\n       %(prog)s -i FILE_OR_FOLDER... [options]"
    )
    parser.add_argument(
        "words", nargs="+", metavar="QUESTION FILE", help="with no file, or '-', read standard input"
    )
    parser.add_argument("-i", "--interactive", action="store_true", help="read questions, one a line")
    parser.add_argument(
        "--model", default="starter", help="a model folder, or 'accurate' (default: the starter)"
    )
    parser.add_argument("--top-k", type=number(int, 1), default=1, metavar="K", help="how many answers")
    parser.add_argument("--passages", type=number(int, 1), metavar="N", help="how many passages to read")
    parser.add_argument(
        "--min-score", type=number(float, 0, 1), default=0, metavar="P", help="drop less likely ones"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    parser.add_argument("--explain", type=Path, metavar="FILE.png", help="draw how the best answer was found")


def run(arguments: Namespace) -> None:
    from ansptr.span.reader import Reader

    paths = arguments.words if arguments.interactive else arguments.words[1:]
    if arguments.explain and arguments.explain.suffix.lower() != ".png":
        raise InputError(f"{arguments.explain}: the picture's name must end in .png")
    if not arguments.words[0].strip():
        raise InputError("the question is empty")
    if arguments.interactive and "-" in paths:
        raise InputError("standard input cannot hold both the questions and the text")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal may lack a document's letters
    documents = _load(paths or ["-"])
    documents.reader = Reader.load(arguments.model)
    if not arguments.interactive:
        _answer(arguments.words[0], documents, arguments)
        return
    log.info("%d passages are ready. Type a question; Ctrl-D ends.", len(documents.passages))
    for question in _typed_questions():
        try:
            _answer(question, documents, arguments)
        except InputError as error:
            log.error("error: %s", error)


def _load(paths: list[str]) -> "Documents":
    from ansptr.documents.collection import Documents
    from ansptr.documents.pages import Page, read_pages

    skipped: dict[str, str] = {}
    pages = list(read_pages((Path(path) for path in paths if path != "-"), skipped))
    if "-" in paths:
        if sys.stdin.isatty():
            raise InputError("name a file or folder to read, or pipe text in")
        try:
            pages.append(Page("<stdin>", decode(sys.stdin.buffer.read(MAX_FILE_BYTES + 1))))
        except InputError as error:
            raise InputError(f"standard input {error}") from None
    return Documents(pages, skipped)


def _typed_questions() -> Iterator[str]:
    while True:
        try:
            question = input("? " if sys.stdin.isatty() else "")
        except EOFError:
            return
        if question.strip():
            yield question


def _answer(question: str, documents: "Documents", arguments: Namespace) -> None:
    from ansptr.documents.collection import PASSAGES

    found = documents.ask(question, arguments.top_k, passages=arguments.passages or PASSAGES)
    found = [finding for finding in found if finding.score >= arguments.min_score]
    if not found or found[0].score < _LIKELY:
        notice = "No likely answer was found." + (" The best guess:" if found else "")
        print(notice, file=sys.stderr if arguments.json else sys.stdout)
    if arguments.json:
        rows = [{k: v for k, v in asdict(finding).items() if k != "passage"} for finding in found]
        print(json.dumps(rows), flush=True)
    elif found:
        print("\n\n".join(map(_describe, found)), flush=True)
    if arguments.explain and found and documents.reader:
        from ansptr.span.explain import draw_explanation

        draw_explanation(documents.reader, question, found[0].passage, arguments.explain)
        log.info("Wrote %s", arguments.explain)


def _describe(finding: "Finding") -> str:
    start, end = finding.start - finding.sentence_start, finding.end - finding.sentence_start
    place = f"page {finding.page}" if finding.page else f"line {finding.line}"
    lines = (
        finding.text,
        f"{finding.sentence[:start]}[{finding.text}]{finding.sentence[end:]}",
        f"{finding.source}, {place}; confidence {finding.score:.0%}",
    )
    return "\n    ".join(_CONTROL_CODES.sub(" ", line) for line in lines)
