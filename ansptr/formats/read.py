"""Read a file of questions, in whichever format it is."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.cnn import is_cnn, read_cnn, read_cnn_folder
from ansptr.formats.example import Dataset
from ansptr.formats.faq import faq_dataset, refuse_misnamed_context
from ansptr.formats.insuranceqa import is_insuranceqa, read_insuranceqa
from ansptr.formats.json_rows import is_json_lines, line_records, list_records, parse_json
from ansptr.formats.label_studio import is_label_studio, label_studio_records
from ansptr.formats.mctest import is_mctest, read_mctest, require_answer_file
from ansptr.formats.numbered import is_numbered, read_numbered
from ansptr.formats.options import has_options, options_dataset
from ansptr.formats.pairs import has_pairs, pairs_dataset
from ansptr.formats.plain import read_text
from ansptr.formats.records import ALIASES, Record, build_dataset, has_offsets, located, names_in
from ansptr.formats.simple_questions import is_simple_questions, read_simple_questions
from ansptr.formats.squad import is_squad, is_version_2, squad_records
from ansptr.formats.table import table_records
from ansptr.formats.trecqa import is_trecqa, read_trecqa
from ansptr.formats.wikiqa import is_wikiqa, read_wikiqa
from ansptr.progress import some_of

# Tried in this order: a line of DBLL or InsuranceQA can pass for one of WikiQA's.
_PUBLISHED = {
    "mctest": (is_mctest, read_mctest),
    "trecqa": (is_trecqa, read_trecqa),
    "insuranceqa": (is_insuranceqa, read_insuranceqa),
    "numbered": (is_numbered, read_numbered),
    "wikiqa": (is_wikiqa, read_wikiqa),
    "cnn": (is_cnn, read_cnn),
    "simple-questions": (is_simple_questions, read_simple_questions),
}
_CHOICE_LAYOUTS = {"options": options_dataset, "pairs": pairs_dataset, "faq": faq_dataset}
_LAYOUTS = ("spans", *_CHOICE_LAYOUTS)  # what the rows of a table or of JSON hold
FORMATS = ("squad", "json", "jsonl", "csv", "label-studio", *_LAYOUTS, *_PUBLISHED)


def read_dataset(path: Path, file_format: str | None = None, *, need_answers: bool = False) -> Dataset:
    """With `need_answers`, a set that keeps its answers in another file must have that file."""
    with located(str(path)):
        dataset = read_cnn_folder(path) if path.is_dir() else _read_file(path, file_format, need_answers)
    if not dataset.examples:
        raise InputError(f"{path}: holds no questions")
    repeated = [key for key, n in Counter(e.id for e in dataset.examples).items() if n > 1]
    if repeated:
        raise InputError(f"{path}: duplicate question ids: {some_of(repeated)}")
    return dataset


def _read_file(path: Path, file_format: str | None, need_answers: bool) -> Dataset:
    text = read_text(path)
    if not text or text.isspace():
        raise InputError("is empty")
    if not file_format and not _is_json(text):
        file_format = next((name for name, (fits, _) in _PUBLISHED.items() if fits(text)), None)
    if file_format == "mctest" and need_answers:
        require_answer_file(path)
    if file_format in _PUBLISHED:
        return _PUBLISHED[file_format][1](text, path)
    if file_format in _LAYOUTS:
        return _read_rows(text, path.name, None, file_format)
    return _read_rows(text, path.name, file_format, None)


def _is_json(text: str) -> bool:
    return bool(re.match(r"\s*(\{|\[\s*([\[\]{]|$))", text))


def _read_rows(text: str, file_name: str, container: str | None, layout: str | None) -> Dataset:
    if container == "csv" or not (container or _is_json(text)):
        return _from_rows(table_records(text), file_name, layout)
    text = text.replace("\r", "\n") if "\n" not in text else text
    if container == "jsonl" or (not container and is_json_lines(text)):
        return _from_rows(line_records(text), file_name, layout)
    document = parse_json(text)
    if container == "squad" or (not container and is_squad(document)):
        return build_dataset(squad_records(document), file_name, is_version_2(document))
    if container == "label-studio" or (not container and is_label_studio(document)):
        return build_dataset(label_studio_records(document), file_name, False)
    return _from_rows(list_records(document), file_name, layout, is_version_2(document))


def _from_rows(
    rows: Iterable[Record], file_name: str, layout: str | None, version_2: bool = False
) -> Dataset:
    records = list(rows)
    chosen = layout or _layout(records)
    if chosen == "spans":
        return build_dataset(records, file_name, version_2)
    dataset = _CHOICE_LAYOUTS[chosen](records, file_name)
    if chosen == "faq" and not layout:
        refuse_misnamed_context(records, dataset.examples)
    return dataset


def _layout(records: list[Record]) -> str:
    has_context = bool(names_in(records) & {*ALIASES["context"]})
    if has_context and has_offsets(records):
        return "spans"
    if has_options(records):
        return "options"
    if has_pairs(records):
        return "pairs"
    return "spans" if has_context else "faq"
