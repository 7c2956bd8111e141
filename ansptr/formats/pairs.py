"""Labelled pairs: a question, one candidate and whether it is right, on each row."""

import re
from collections import defaultdict
from dataclasses import replace

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.records import ALIASES, STORY_NAMES, Record, choice_example, names_in, text_of

CANDIDATE_NAMES = ("candidate", "candidate_answer", "atext", "option", "choice")
_TEXT_NAMES = (*CANDIDATE_NAMES, *ALIASES["answer"], "sentence", "response")
LABEL_NAMES = ("label", "is_correct", "correct", "relevant")
_VERDICTS = dict.fromkeys(("1", "true", "yes", "y"), True)
_VERDICTS |= dict.fromkeys(("0", "false", "no", "n"), False)


def has_pairs(records: list[Record]) -> bool:
    names = names_in(records)
    has_context = bool(names & {*ALIASES["context"]})
    if names & {*CANDIDATE_NAMES} and not names & {*ALIASES["answer"]}:
        return not has_context or len(set(map(_asked, records))) < len(records)
    if not names & {*_TEXT_NAMES} or not names & {*LABEL_NAMES}:
        return False
    labels = {_label(record) for record in records}
    if not has_context:
        if False not in map(_VERDICTS.get, labels) and len(set(map(_asked, records))) == len(records):
            return False  # one answer each, and none wrong
        return labels == {""} or bool(labels & _VERDICTS.keys())  # other labels are an FAQ's topics
    # A span file may have a label too, but it does not give one question a right and a wrong answer.
    if not labels <= _VERDICTS.keys():
        return False
    verdicts = defaultdict(set)
    for record in records:
        verdicts[_asked(record)].add(_VERDICTS[_label(record)])
    return any(len(seen) > 1 for seen in verdicts.values())


def pairs_dataset(records: list[Record], file_name: str) -> Dataset:
    labelled = any(map(_label, records))
    questions: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for key, record in zip(_question_ids(records), records, strict=True):
        if record.has("question") and not text_of(record, ALIASES["question"]):
            raise InputError(f"{record.place}: has a blank question; repeat it for each candidate")
        if not text_of(record, _TEXT_NAMES):
            raise InputError(f"{record.place}: has no candidate answer")
        if labelled and _label(record) not in _VERDICTS:
            expected = "1 or 0, true or false, or yes or no"
            raise InputError(f"{record.place}: the label is {_label(record)[:40]!r}; expected {expected}")
        questions[key, *_asked(record)].append(record)
    examples = [_example(key, rows, file_name) for (key, *_), rows in questions.items()]
    is_trecqa = "qtext" in names_in(records)
    return Dataset(examples, task="choice", scores_all_right=not is_trecqa)


def _example(key: str, rows: list[Record], file_name: str) -> Example:
    candidates = tuple(text_of(row, _TEXT_NAMES) for row in rows)
    right = (text for text, row in zip(candidates, rows, strict=True) if _VERDICTS.get(_label(row)))
    example = choice_example(rows[0], 0, file_name)
    return replace(example, id=key, answers=tuple(map(Gold, right)), candidates=candidates)


def _question_ids(records: list[Record]) -> list[str]:
    """The file's own ids where they stand for questions, and not for rows."""
    ids = [text_of(record, ALIASES["id"][::-1]) for record in records]
    asked = [_asked(record) for record in records]
    numbers = {question: str(n) for n, question in enumerate(dict.fromkeys(asked), start=1)}
    one_question_each = len(set(ids)) == len(set(zip(ids, asked, strict=True)))
    counts_rows = len(numbers) < len(set(ids)) == len(ids)
    return ids if all(ids) and one_question_each and not counts_rows else [numbers[q] for q in asked]


def _asked(record: Record) -> tuple[str, str]:
    return text_of(record, ALIASES["question"]), text_of(record, STORY_NAMES)


def _label(record: Record) -> str:
    label = "" if (value := record.first(LABEL_NAMES)) is None else str(value).strip().lower()
    return re.sub(r"(?<=^[01])([.,]0+)?(e\+0+)?$", "", label)  # spreadsheets write 1 as 1.00 or 1E+00
