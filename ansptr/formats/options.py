"""Multiple choice: a question and its options on each row, in columns or in one list."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import count, takewhile
from string import ascii_lowercase
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.answer_key import KEY_NAMES, Item, names_an_option, right_options
from ansptr.formats.example import Dataset, Gold
from ansptr.formats.golds import NUMBERED_ANSWER
from ansptr.formats.records import (
    ALIASES,
    Record,
    as_text,
    choice_example,
    fields_of,
    located,
    names_in,
    text_of,
    unpack_cell,
)

LIST_NAMES = ("options", "choices", "candidates", "endings")
_WORDS = ("option", "choice", "candidate", "ending", "opt", "op", "alternative", "", "answer", "ans")
_PREFIXES = [word + joint for word in _WORDS for joint in ("_", "")]  # the preferred first
_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")


@lru_cache(maxsize=100)
def option_columns(names: tuple[str, ...]) -> dict[str, str]:
    """Each option's label and column: A, B, C or option_1, option_2 and the like."""
    present = set(names)
    for prefix in _PREFIXES:
        for labels in (ascii_lowercase, map(str, count(0)), map(str, count(1))):
            columns = ((label, prefix + label) for label in labels)
            found = dict(takewhile(lambda column: column[1] in present, columns))
            if len(found) > 1:
                return found
    return {}


def has_options(records: list[Record]) -> bool:
    names = names_in(records)
    if not names & {*LIST_NAMES} and not option_columns(tuple(names)):
        return False
    if not names & {*ALIASES["context"]}:
        return True
    try:
        items = [(_item(record), text_of(record, ALIASES["context"])) for record in records]
    except InputError:
        return False
    items = [(item, context) for item, context in items if sum(map(bool, item.options)) > 1]
    if any(map(NUMBERED_ANSWER.fullmatch, option_columns(tuple(names)).values())) and _all_answers(items):
        return False
    named = sum(names_an_option(item) for item, _ in items)
    spans = sum(not names_an_option(item) and _is_span(item, context) for item, context in items)
    return 2 * len(items) > len(records) and (spans < named or not spans)


def _all_answers(items: list[tuple[Item, str]]) -> bool:
    """Whether answer1, answer2 and so on are all right: none is picked, and most are in their context."""
    found = [o.casefold() in context.casefold() for item, context in items for o in item.options if o]
    picked = {answer for item, _ in items for answer in item.answers}
    return not picked and 2 * sum(found) > len(found)


def options_dataset(records: list[Record], file_name: str) -> Dataset:
    examples = [choice_example(record, number, file_name) for number, record in enumerate(records, start=1)]
    items = [_item(record) for record in records]
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    for i, item in enumerate(items):
        if len(candidates := tuple(filter(None, item.options))) < 2:
            raise InputError(f"{item.place}: has fewer than two options; give a list, or join them with |")
        examples[i] = replace(examples[i], candidates=shared.setdefault(candidates, candidates))
    names = names_in(records)
    answers = right_options(items, next((name for name in KEY_NAMES if name in names), ""))
    labelled = [
        replace(e, answers=tuple(map(Gold, right))) for e, right in zip(examples, answers, strict=True)
    ]
    return Dataset(labelled, task="choice")


def _item(record: Record) -> Item:
    with located(record.place):
        columns = option_columns(tuple(record.fields))
        listed = {label: record.fields[name] for label, name in columns.items()} or record.first(LIST_NAMES)
        labels, options = _labels_and_options(_unpack(listed) if isinstance(listed, str) else listed)
        given = record.first(KEY_NAMES)
        answers = [as_text(a, "answer").strip() for a in (given if isinstance(given, list) else [given])]
        return Item(
            record.place,
            [as_text(option, "option").strip() for option in options],
            [str(label).lower() for label in labels],
            list(filter(None, answers)),
        )


def _labels_and_options(listed: Any) -> tuple[list[Any], list[Any]]:
    if isinstance(listed, dict):
        parallel = fields_of(listed)  # Hugging Face has {"text": [...], "label": [...]}
        if isinstance(parallel.get("text"), list):
            return parallel["label"] if isinstance(parallel.get("label"), list) else [], parallel["text"]
        return list(listed), list(listed.values())
    if not isinstance(listed, list):
        return [], []
    entries = [fields_of(option) for option in listed]
    if all("text" in entry for entry in entries):
        return [entry.get("label") for entry in entries], [entry["text"] for entry in entries]
    return [], listed


def _unpack(cell: str) -> Any:
    if cell.lstrip().startswith(("[", "{")):
        # NumPy prints a list without commas, which Python would read as one long string.
        return unpack_cell(_QUOTED.sub(lambda quoted: quoted[1] + ("," if quoted[2] else ""), cell))
    return cell.split(next((separator for separator in "|\n;" if separator in cell), "|"))


def _is_span(item: Item, context: str) -> bool:
    # A stray letter is a mistyped key, though it occurs in any passage.
    return any(not re.fullmatch(r"[A-Za-z]", a) and a.casefold() in context.casefold() for a in item.answers)
