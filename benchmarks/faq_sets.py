"""FAQs, each with questions to put to it. docs/faqs.md says what DATA and UNPACKED hold."""

import csv
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ansptr.documents.extract import extract

Row = tuple[str, str]  # a question and its answer

_OURS = Path(__file__).with_name("faq_questions")
# Our questions name the entries by their number, so a package must have as many as it had.
_PACKAGED = {
    "python": ("python3.11-doc/usr/share/doc/python3.11/html/faq/*.html", 176),
    "debian": ("debian-faq/usr/share/doc/debian/FAQ/*.en.html", 123),
}
_TUNING_QUESTIONS = 1500


class FaqSet(NamedTuple):
    name: str
    stored: list[Row]
    asked: list[tuple[str, set[str]]]  # with the right answers, of which there may be none


def faq_sets(data: Path, packages: Path, is_tuning: bool) -> Iterator[FaqSet]:
    """The tuning sets ask training wordings that are not stored, and never a test question."""
    clinc = json.loads((data / "clinc150/data_full.json").read_text())
    banking = {part: _rows(data / f"banking77/{part}.csv") for part in ("train", "test")}
    strays = clinc["oos_train"] + clinc["oos_val"] if is_tuning else clinc["oos_test"]
    for name, parts, others in (("banking77", banking, []), ("clinc150", clinc, strays)):
        train, asked = parts["train"], parts["test"]
        if is_tuning:
            first = set(_first(train, 5))
            asked = random.Random(0).sample([r for r in train if tuple(r) not in first], _TUNING_QUESTIONS)
            train = [row for row in train if row not in asked]
        questions = [(text, {label}) for text, label in asked] + [(text, set()) for text, _ in others]
        for count in (1, 5, None):
            yield FaqSet(f"{name}, {count or 'all'}", _first(train, count), questions)
    for name in ("python", "shop") if is_tuning else ("debian",):
        stored = _rows(_OURS / "shop-faq.tsv") if name == "shop" else _packaged(packages, *_PACKAGED[name])
        rows = _rows(_OURS / f"{name}.tsv")
        yield FaqSet(name, stored, [(text, {stored[int(n)][1] for n in key.split()}) for text, key in rows])


def _rows(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        is_ours = path.suffix == ".tsv"
        rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if is_ours else csv.reader(file)
        return [(question, answer) for question, answer in rows][1:]


def _first(rows: list[Row], count: int | None) -> list[Row]:
    wordings = defaultdict(list)
    for question, answer in rows:
        wordings[answer].append(question)
    return [(question, answer) for answer, each in wordings.items() for question in each[:count]]


def _packaged(packages: Path, pattern: str, count: int) -> list[Row]:
    sections = defaultdict(list)
    for path in sorted(packages.glob(pattern)):
        for block in extract(path).blocks:
            if block.headings and "?" in block.headings[-1]:
                sections[block.headings[-1]].append(block.text)
    if len(sections) != count:
        raise SystemExit(f"{packages / pattern}: has {len(sections)} entries; expected {count}")
    return [(re.sub(r"^[\d.]+ ", "", heading), "\n".join(texts)) for heading, texts in sections.items()]
