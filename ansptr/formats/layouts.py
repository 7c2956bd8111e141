"""Tell what rows hold, and refuse those where the guess is likely to be wrong."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from ansptr.errors import InputError
from ansptr.formats import annotations, squad
from ansptr.formats.example import Dataset
from ansptr.formats.faq import ANSWER_NAMES, faq_dataset
from ansptr.formats.golds import has_offsets
from ansptr.formats.options import has_options, options_dataset
from ansptr.formats.pairs import has_pairs, pairs_dataset
from ansptr.formats.records import ALIASES, Record, names_in, text_of
from ansptr.formats.spans import span_dataset

_EXPORTS: dict[str, tuple[Callable[[list[Record]], bool], Callable[[list[Record]], Iterable[Record]]]] = {
    "squad": (squad.is_squad, squad.squad_records),
    "passages": (squad.is_passages, squad.passage_records),
    "label-studio": (annotations.is_label_studio, annotations.label_studio_records),
    "flat label-studio": (annotations.is_flat_label_studio, annotations.flat_label_studio_records),
    "doccano": (annotations.is_doccano, annotations.doccano_records),
}
_CHOICES = {"options": options_dataset, "pairs": pairs_dataset, "faq": faq_dataset}
LAYOUTS = ("squad", "label-studio", "spans", *_CHOICES)
_KNOWN = {*ANSWER_NAMES, *ALIASES["question"], *ALIASES["context"], *ALIASES["id"]}
_LEAST_WORDS_AROUND = 2
_MOST_WORDS_IN_A_TITLE = 12
_LETTER, _DIGIT = re.compile(r"\(?[A-Ea-e][).]?"), re.compile("[0-5]")
_WRONG_ANSWERS = re.compile("distractor|(incorrect|wrong)(_?answer|_?[0-9]|$)")


def dataset_of(
    rows: Iterable[Record], file_name: str, layout: str | None, version_2: bool = False
) -> Dataset:
    if not (records := [record for record in rows if not record.is_blank()]):
        return Dataset([])
    if layout not in _CHOICES:
        export = next((name for name, (fits, _) in _EXPORTS.items() if fits(records)), layout)
        if export in _EXPORTS:
            return span_dataset(list(_EXPORTS[export][1](records)), file_name, version_2)
    for name in names_in(records) & {"story", "article"}:
        _drop_unless_prose(records, name)
    chosen = layout or _layout(records)
    if chosen != "pairs":
        _avoid_taken_ids(records)
    dataset = (
        span_dataset(records, file_name, version_2)
        if chosen == "spans"
        else _CHOICES[chosen](records, file_name)
    )
    if not layout and (chosen == "faq" or (chosen == "spans" and not has_offsets(records))):
        _refuse_misnamed_columns(records, dataset, chosen)
    return dataset


def _layout(records: list[Record]) -> str:
    has_context = any(record.has("context") for record in records)
    if has_context and has_offsets(records):
        return "spans"
    if has_options(records):
        return "options"
    if has_pairs(records):
        return "pairs"
    return "spans" if has_context else "faq"


def _avoid_taken_ids(records: list[Record]) -> None:
    """A question with no id gets its number, which another may have as its id."""
    ids = [text_of(record, ALIASES["id"]) for record in records]
    taken = set(ids)
    for number, (record, key) in enumerate(zip(records, ids, strict=True), start=1):
        if not key and str(number) in taken:
            record.fields["id"] = record.place


def _drop_unless_prose(records: list[Record], name: str) -> None:
    """An FAQ's `article` column holds ids, links or titles, which are no story."""
    texts = [str(text).strip() for record in records if (text := record.fields.get(name))]
    prose = sum(
        t.count(" ") >= _MOST_WORDS_IN_A_TITLE or t.rstrip("\"'”").endswith((".", "!", "。")) for t in texts
    )
    if 2 * prose <= len(texts):
        for record in records:
            record.fields.pop(name, None)


def _refuse_misnamed_columns(records: list[Record], dataset: Dataset, layout: str) -> None:
    """A quiz or a span file must not train as something else because its columns have unknown names."""
    rows = [
        (r.fields, e.answers[0].text) for r, e in zip(records, dataset.examples, strict=False) if e.answers
    ]
    others = list(dict.fromkeys(name for fields, _ in rows for name in fields if name not in _KNOWN))
    answers = [answer for _, answer in rows]
    is_quiz = _nearly_all(map(_LETTER.fullmatch, answers)) and (len(set(answers)) > 1 or len(others) > 1)
    if layout == "faq" and not is_quiz:
        if has_offsets(records):
            raise InputError("has answer offsets but no 'context' field; rename its passages to that")
        is_quiz = any(map(_WRONG_ANSWERS.match, others)) or (
            len(others) > 1 and _picks_a_column(rows, others)
        )
        for name in () if is_quiz else others:
            if 2 * sum(_surrounds(str(fields.get(name)), answer) for fields, answer in rows) > len(rows):
                raise InputError(
                    f"{name!r} seems to hold the passages, as the answers are in it: rename it to 'context', "
                    "or give --format faq to choose among whole answers"
                )
    if is_quiz:
        raise InputError(
            "seems to be multiple choice, but no columns are named as options: name them A, B, C and so on, "
            f"or give --format {layout} to take the answers as they are"
        )


def _picks_a_column(rows: list[tuple[dict[str, Any], str]], names: list[str]) -> bool:
    """By its number or by its text. A column that always has the answer is only a copy."""
    same = [[fields.get(name) == answer for name in names] for fields, answer in rows]
    by_text = _nearly_all(map(any, same)) and not any(map(_nearly_all, zip(*same, strict=True)))
    return by_text or _nearly_all(_DIGIT.fullmatch(answer) for _, answer in rows)


def _nearly_all(signs: Iterable[object]) -> bool:
    counts = Counter(map(bool, signs))
    return counts[True] > 4 * counts[False]


def _surrounds(text: str, answer: str) -> bool:
    return (
        answer.casefold() in text.casefold()
        and len(text.split()) >= len(answer.split()) + _LEAST_WORDS_AROUND
    )
