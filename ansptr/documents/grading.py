"""Answer a file of questions and, where it has answers, tell how many were right and which step failed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ansptr.documents.collection import PASSAGES, Documents, question_problem
from ansptr.documents.finding import Finding
from ansptr.documents.questions import Kind, kind_of
from ansptr.errors import InputError
from ansptr.formats.example import Example
from ansptr.formats.plain import read_text
from ansptr.formats.read import read_dataset
from ansptr.formats.records import ALIASES, field_name, located
from ansptr.progress import log
from ansptr.span.scores import normalize, overlap_f1

Verdict = Literal["right", "search failed", "reading failed", "rightly unsure", "wrongly sure"]

SURE = 0.5
# An answer that is longer than this, in characters, has not picked the key out.
LONGEST: dict[Kind, int] = {"fact": 100, "yes or no": 400, "explanation": 800, "list": 1200}
_ENOUGH_F1 = 0.5
_TABLES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".gz")
_QUOTES = re.compile(r"(?<=\w)['’]s\b|[\"'`*‘’“”]")  # and possessives


class Graded(NamedTuple):
    example: Example
    findings: list[Finding]
    verdict: Verdict | None  # if the file says what is right


def read_questions(path: Path) -> list[Example]:
    """Any format that `predict` reads, or plain text with one question a line."""
    if not path.is_dir() and path.suffix.lower() not in _TABLES:
        with located(str(path)):
            lines = [line.strip() for line in read_text(path).splitlines() if line.strip()]
            if not lines:
                raise InputError("holds no questions")
        names = set(map(field_name, re.split("[\t,;|]", lines[0])))
        if names.isdisjoint(ALIASES["question"]) and lines[0][0] not in "[{":
            return [Example(str(number), line, "") for number, line in enumerate(lines, start=1)]
    return read_dataset(path).examples


def holds(text: str, key: str) -> bool:
    """Whether the text has the key as whole words. " ... " separates parts that must all be there."""
    key = re.sub(r"^(?:the|an?) |(?<=\w)\.$", "", _plain(key))
    text, parts = _plain(text), key.split(" ... ")
    edges = [(r"(?<!\w)" * part[:1].isalnum(), r"(?!\w)" * part[-1:].isalnum()) for part in parts]
    return all(re.search(a + re.escape(part) + b, text) for part, (a, b) in zip(parts, edges, strict=True))


def is_right(text: str, keys: Sequence[str], longest: int) -> bool:
    return any(holds(text, key) and len(text) <= max(longest, 2 * len(key)) for key in keys)


def grade(
    documents: Documents,
    examples: Sequence[Example],
    top_k: int = 1,
    passages: int = PASSAGES,
    min_score: float = 0,
) -> Iterator[Graded]:
    has_answers = any(example.answers for example in examples)
    for example in examples:
        if problem := question_problem(example.question):
            log.warning("Question %s has no answer: %s", example.id, problem)
            yield Graded(example, [], None)
            continue
        found = documents.ask(example.question, top_k, passages=passages, min_score=min_score)
        keys = [answer.text for answer in example.answers]
        verdict: Verdict | None = None
        if keys and found and _is_close(found[0].text, keys, example.question):
            verdict = "right"
        elif keys:
            read = [
                match.labelled(match.passage.text) for match in documents.search(example.question, passages)
            ]
            verdict = "reading failed" if any(holds(" ".join(read), key) for key in keys) else "search failed"
        elif has_answers or example.impossible:
            verdict = "wrongly sure" if found and found[0].score > SURE else "rightly unsure"
        yield Graded(example, found, verdict)


def summary(graded: Iterable[Graded]) -> dict[str, Any]:
    """Empty if no question was graded."""
    judged = [each for each in graded if each.verdict]
    counts = Counter(each.verdict for each in judged)
    sure = [each.verdict for each in judged if each.findings and each.findings[0].score > SURE]
    totals = {
        "answerable": counts["right"] + counts["search failed"] + counts["reading failed"],
        "right": counts["right"],
        "search_failed": counts["search failed"],
        "reading_failed": counts["reading failed"],
        "unanswerable": counts["rightly unsure"] + counts["wrongly sure"],
        "unanswerable_but_sure": counts["wrongly sure"],
        "sure": len(sure),
        "sure_and_right": sure.count("right"),
    }
    return totals if judged else {}


def _is_close(text: str, keys: Sequence[str], question: str) -> bool:
    """A key that is a sentence or more need not be met word for word."""
    words = [normalize(key) for key in keys if " ... " not in key]
    return is_right(text, keys, LONGEST[kind_of(question)]) or any(
        len(key) > 5 and overlap_f1(normalize(text), key) >= _ENOUGH_F1 for key in words
    )


def _plain(text: str) -> str:
    return " ".join(_QUOTES.sub("", text.casefold()).split())
