"""SimpleQuestions: subject, relation, object and question. The task is to choose the relation."""

import re
from pathlib import Path

from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.lines import opening_lines, tab_rows

_SITE = "www.freebase.com/"


def is_simple_questions(text: str) -> bool:
    return opening_lines(text)[0].startswith(_SITE)


def read_simple_questions(text: str, path: Path) -> Dataset:
    examples = [
        Example(str(i), question, "", (Gold(_in_words(relation)),), where=f"{path.name} line {number}")
        for i, (number, (_, relation, _, question)) in enumerate(tab_rows(text, [4]), start=1)
    ]
    return Dataset(examples, task="choice")


def _in_words(relation: str) -> str:
    return re.sub(r"[/_]+", " ", relation.removeprefix(_SITE)).strip()
