"""Answer a question from files, folders or standard input."""

import io
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ansptr.cli.shell import add_overwrite, number
from ansptr.errors import InputError
from ansptr.formats.plain import MAX_FILE_BYTES, decode
from ansptr.formats.records import located
from ansptr.progress import log, printable
from ansptr.store.outputs import check_output, is_our_png

if TYPE_CHECKING:
    from ansptr.documents.collection import Documents
    from ansptr.documents.finding import Finding
    from ansptr.formats.example import Example


def add_arguments(parser: ArgumentParser) -> None:
    forms = ("QUESTION [PATH...]", "-i PATH...", "--questions FILE [PATH...]")
    parser.usage = "\n       ".join(f"%(prog)s {form} [options]" for form in forms)
    parser.add_argument(
        "words", nargs="*", metavar="QUESTION PATH", help="no path, or '-', is standard input"
    )
    many = parser.add_mutually_exclusive_group()
    many.add_argument("-i", "--interactive", action="store_true", help="read questions, one a line")
    many.add_argument(
        "--questions", type=Path, metavar="FILE", help="answer these, and score them if it has answers"
    )
    parser.add_argument("--model", help="a model's name, such as 'accurate', or its folder")
    parser.add_argument("--top-k", type=number(int, 1), default=1, metavar="K", help="how many answers")
    parser.add_argument("--passages", type=number(int, 1), metavar="N", help="how many passages to read")
    parser.add_argument(
        "--min-score", type=number(float, 0, 1), default=0, metavar="P", help="drop less likely ones"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--explain", type=Path, metavar="FILE.png", help="draw how the best answer was found")
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    from ansptr.documents.collection import PASSAGES, question_problem
    from ansptr.documents.grading import read_questions

    is_single = not (arguments.interactive or arguments.questions)
    paths = arguments.words[is_single:] or ["-"]
    arguments.passages = arguments.passages or PASSAGES
    if is_single and (problem := question_problem("".join(arguments.words[:1]))):
        raise InputError(problem)
    if arguments.interactive and "-" in paths:
        raise InputError("standard input cannot hold both the questions and the text; name a file or folder")
    if arguments.explain:
        if arguments.questions:
            raise InputError("--explain draws one answer, so it does not go with --questions")
        if arguments.explain.suffix.lower() != ".png":
            raise InputError(f"{arguments.explain}: the picture's name must end in .png")
        check_output(arguments.explain, is_our_png, inputs=map(Path, paths), overwrite=arguments.overwrite)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal may lack a document's letters
    examples = read_questions(arguments.questions) if arguments.questions else []
    documents = _load(paths, arguments.model)
    if is_single:
        _answer(arguments.words[0], documents, arguments)
    elif arguments.questions:
        _answer_all(examples, documents, arguments)
    else:
        log.info("%d documents are ready. Type a question; Ctrl-D ends.", len(documents.sources()))
        for question in _typed_questions():
            try:
                _answer(question, documents, arguments)
            except InputError as error:
                log.error("error: %s", error)


def _load(paths: list[str], model: str | None) -> Documents:
    from ansptr.documents.collection import Documents
    from ansptr.documents.library import Text

    piped = []
    if "-" in paths:
        if sys.stdin.isatty():
            raise InputError("name a file or folder to read, or pipe text in")
        with located("standard input"):
            piped.append(Text("<stdin>", decode(sys.stdin.buffer.read(MAX_FILE_BYTES + 1)), {}))
    return Documents([path for path in paths if path != "-"], piped, model)


def _typed_questions() -> Iterator[str]:
    while True:
        try:
            question = input("? " if sys.stdin.isatty() else "")
        except EOFError:
            return
        if question.strip():
            yield question


def _answer(question: str, documents: Documents, arguments: Namespace) -> None:
    found = documents.ask(
        question, arguments.top_k, passages=arguments.passages, min_score=arguments.min_score
    )
    if arguments.json:
        if notice := _notice(found):
            print(notice, file=sys.stderr)
        print(json.dumps([finding.as_json() for finding in found]), flush=True)
    else:
        print(_describe_all(found), flush=True)
    if arguments.explain and found and found[0].stored_question:
        log.warning("An FAQ's answer is matched and not read, so there is nothing to draw")
    elif arguments.explain and found and documents.reader:
        from ansptr.span.explain import draw_explanation

        draw_explanation(documents.reader, question, found[0].passage, arguments.explain)
        log.info("Wrote %s", arguments.explain)


def _answer_all(examples: list[Example], documents: Documents, arguments: Namespace) -> None:
    from ansptr.documents.grading import grade, summary

    graded = []
    for each in grade(documents, examples, arguments.top_k, arguments.passages, arguments.min_score):
        graded.append(each)
        example, found, verdict = each
        keys = [answer.text for answer in example.answers]
        if arguments.json:
            row = {"id": example.id, "question": example.question, "answers": [f.as_json() for f in found]}
            print(json.dumps(row | ({"expected": keys, "verdict": verdict} if verdict else {})), flush=True)
        else:
            expected = f"; expected: {' | '.join(keys)}" * (verdict != "right" and bool(keys))
            judged = f"\n    {_line(verdict + expected)}" if verdict else ""
            print(f"? {_line(example.question)}\n{_describe_all(found)}{judged}\n", flush=True)
    if totals := summary(graded):
        print(json.dumps({"summary": totals}) if arguments.json else _TOTALS.format_map(totals))


_TOTALS = """\
Right: {right} of {answerable}. Search failed on {search_failed}, and reading on {reading_failed}.
Above 50% confidence: {sure_and_right} right of {sure}.
Questions with no answer: {unanswerable}, of which {unanswerable_but_sure} got one above 50%."""


def _notice(found: list[Finding]) -> str:
    if found and found[0].is_likely:
        return ""
    if found and found[0].stored_question:
        return "No match was found. The nearest entry:"
    return "No likely answer was found." + " The best guess:" * bool(found)


def _describe_all(found: list[Finding]) -> str:
    return "\n".join(filter(None, [_notice(found), "\n\n".join(map(_describe, found))]))


def _describe(finding: Finding) -> str:
    start = finding.start - finding.sentence_start
    before, after = finding.sentence[:start], finding.sentence[start + len(finding.text) :]
    place = f", page {finding.page}" if finding.page else f", line {finding.line}" * bool(finding.line)
    details = (
        f"{before}[{finding.text}]{after}" if before or after else "",
        " > ".join(finding.headings),
        f"{finding.source}{place}; confidence {finding.score:.0%}",
    )
    text = printable("\n".join(finding.text.splitlines()))
    return "\n    ".join([text, *map(_line, filter(None, details))])


def _line(text: str) -> str:
    return printable(" ".join(text.split()))
