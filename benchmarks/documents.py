"""Score `ask` on the document benchmark, or score another system's answers by the same rule.

python benchmarks/documents.py SETS [--half tuning] [--model MODEL] [--collection NAME] [--save FILE] [--fit]
python benchmarks/documents.py SETS --answers FILE

SETS is written by document_sets.py. --fit prints the weights for ansptr/documents/confidence.py.
"""

import statistics
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

import numpy as np
from document_sets import HALVES, Question, read_questions, write_questions

from ansptr import Documents, Reader
from ansptr.documents.confidence import evidence
from ansptr.documents.grading import LONGEST, SURE, is_right
from ansptr.span.scores import normalize, overlap_f1

_APART = ("handbook", "covid-qa", "tv-manual")
_LONGEST = {
    **dict.fromkeys(("fact", "table", "none"), LONGEST["fact"]),
    **dict.fromkeys(("how", "why"), LONGEST["explanation"]),
    "yesno": LONGEST["yes or no"],
    "list": LONGEST["list"],
}


def credit(row: Question) -> float:
    if row["collection"] == "tv-manual":
        return Path(row["source"]).name in row["files"]
    if row["collection"] == "covid-qa":
        return max(overlap_f1(normalize(row["text"]), normalize(key)) for key in row["answers"])
    return is_right(row["text"], row["answers"], _LONGEST[row["kind"]])


def answer(sets: Path, questions: list[Question], reader: Reader, fit: bool) -> Iterator[Question]:
    for name, group in groupby(questions, lambda asked: asked["collection"]):
        documents = Documents.load(sets / name, reader=reader)
        documents.ask("What is this?")
        for asked in group:
            wall, cpu = time.perf_counter(), time.process_time()
            [found] = documents.ask(asked["question"])
            row = asked | {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
            if fit:
                best, rival = islice(documents.read(documents.search(asked["question"])), 2)
                row["evidence"] = evidence(best, rival)
            yield row | {"text": found.text, "score": found.score, "source": found.source}


def report(rows: list[Question]) -> None:
    for name, group in groupby(
        rows, lambda row: row["collection"] if row["collection"] in _APART else "manuals"
    ):
        own = list(group)
        answerable = [row for row in own if row.get("kind") != "none"]
        cpu, wall = (statistics.mean(row[clock] for row in own) for clock in ("cpu", "wall"))
        print(
            f"{name}: {sum(map(credit, answerable)):.1f} of {len(answerable)}; {cpu:.2f} CPU s, {wall:.2f} s"
        )
        sure = [row for row in own if row["score"] > SURE]
        right = sum(_is_mostly_right(row) for row in sure)
        print(f"  above {SURE:.0%}: {right} right of {len(sure)}")
        for kind in sorted({row["kind"] for row in own if "kind" in row}):
            asked = [row for row in own if row["kind"] == kind]
            count = sum(row["score"] > SURE if kind == "none" else credit(row) for row in asked)
            print(f"  {kind}: {count} {'sure' if kind == 'none' else 'right'} of {len(asked)}")


def fit_confidence(rows: list[Question]) -> None:
    """The manual is left out, as it says which section is right, and not which answer."""
    from sklearn.linear_model import LogisticRegression

    rows = [row for row in rows if row["collection"] != "tv-manual"]
    features, right = np.array([row["evidence"] for row in rows]), list(map(_is_mostly_right, rows))
    weights = [1 + (row.get("kind") == "none") for row in rows]  # covid-qa has none of those
    fitted = LogisticRegression(max_iter=1000).fit(features[:, 1:], right, weights)
    print(tuple(np.append(fitted.intercept_, fitted.coef_).round(2).tolist()))


def _is_mostly_right(row: Question) -> bool:
    if row["collection"] == "covid-qa":
        return credit(row) >= 0.5 or is_right(row["text"], row["answers"], LONGEST["explanation"])
    return bool(credit(row))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--half", choices=HALVES, default="reporting")
    parser.add_argument("--model")
    parser.add_argument("--collection")
    parser.add_argument("--answers", type=Path)
    parser.add_argument("--save", type=Path)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    if arguments.fit and arguments.half != "tuning":
        parser.error("--fit needs --half tuning")
    questions = read_questions(arguments.answers or arguments.sets / f"{arguments.half}.jsonl")
    rows = [row for row in questions if arguments.collection in (None, row["collection"])]
    if not arguments.answers:
        reader = Reader.load(arguments.model) if arguments.model else Reader.load()
        rows = list(answer(arguments.sets, rows, reader, arguments.fit))
    if arguments.save:
        write_questions(arguments.save, rows)
    report(rows)
    if arguments.fit:
        fit_confidence(rows)


if __name__ == "__main__":
    main()
