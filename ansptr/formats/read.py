"""Read a file of questions, in whichever format it is."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.example import Dataset
from ansptr.formats.json_rows import is_json_lines, line_records, list_records, parse_json
from ansptr.formats.label_studio import is_label_studio, label_studio_records
from ansptr.formats.plain import read_text
from ansptr.formats.records import Record, build_dataset
from ansptr.formats.squad import is_squad, is_version_2, squad_records
from ansptr.formats.table import table_records
from ansptr.progress import some_of

FORMATS = ("squad", "json", "jsonl", "csv", "label-studio")


def read_dataset(path: Path, file_format: str | None = None) -> Dataset:
    if path.is_dir():
        raise InputError(f"{path}: is a folder; expected a file of questions")
    try:
        records, version_2 = _records(read_text(path), file_format)
        dataset = build_dataset(records, path.name, version_2)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not dataset.examples:
        raise InputError(f"{path}: holds no questions")
    repeated = [key for key, n in Counter(e.id for e in dataset.examples).items() if n > 1]
    if repeated:
        raise InputError(f"{path}: duplicate question ids: {some_of(repeated)}")
    return dataset


def _records(text: str, file_format: str | None) -> tuple[Iterable[Record], bool]:
    if not text or text.isspace():
        raise InputError("is empty")
    if file_format == "csv" or not (file_format or re.match(r"\s*(\{|\[\s*([\[\]{]|$))", text)):
        return table_records(text), False
    text = text.replace("\r", "\n") if "\n" not in text else text
    if file_format == "jsonl" or (not file_format and is_json_lines(text)):
        return line_records(text), False
    document = parse_json(text)
    if file_format == "squad" or (not file_format and is_squad(document)):
        return squad_records(document), is_version_2(document)
    if file_format == "label-studio" or (not file_format and is_label_studio(document)):
        return label_studio_records(document), False
    return list_records(document), is_version_2(document)
