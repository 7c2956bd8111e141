"""Read questions from a file or from rows in memory, in whichever format they are."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.cnn import is_cnn, read_cnn, read_cnn_folder
from ansptr.formats.example import Dataset
from ansptr.formats.insuranceqa import is_insuranceqa, read_insuranceqa
from ansptr.formats.layouts import LAYOUTS, dataset_of
from ansptr.formats.mctest import is_mctest, read_mctest, require_answer_file
from ansptr.formats.numbered import is_numbered, read_numbered
from ansptr.formats.plain import decode, read_bytes
from ansptr.formats.records import located
from ansptr.formats.rows import is_json_lines, line_records, list_records, parse_json, row_records
from ansptr.formats.simple_questions import is_simple_questions, read_simple_questions
from ansptr.formats.squad import is_version_2
from ansptr.formats.table import table_records
from ansptr.formats.trecqa import is_trecqa, read_trecqa
from ansptr.formats.wikiqa import is_wikiqa, read_wikiqa
from ansptr.formats.workbook import is_workbook, workbook_records
from ansptr.progress import some_of

# A path, or rows: dicts, a Hugging Face data set or a pandas DataFrame.
type Source = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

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
_FENCE = re.compile(r"\s*```\w*")  # around what was copied from a chat or a README
FORMATS = ("json", "jsonl", "csv", *LAYOUTS, *_PUBLISHED)


def source_name(source: Source) -> str:
    """What a message calls it."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "data"


def read_dataset(source: Source, file_format: str | None = None, *, need_answers: bool = False) -> Dataset:
    """With `need_answers`, a set that keeps its answers in another file must have that file."""
    if file_format and file_format not in FORMATS:
        raise InputError(f"{file_format!r} is not a format; choose from {', '.join(FORMATS)}")
    layout = file_format if file_format in LAYOUTS else None
    with located(name := source_name(source)):
        if isinstance(source, str | os.PathLike):
            try:
                dataset = _read_path(Path(source), file_format, layout, need_answers)
            except OSError as error:
                raise InputError(error.strerror or str(error)) from None
        elif file_format in _PUBLISHED:
            raise InputError(f"the format {file_format} is for files, not for rows")
        else:
            dataset = dataset_of(row_records(source), name, layout)
        if not dataset.examples:
            raise InputError("holds no questions")
        if repeated := [key for key, n in Counter(e.id for e in dataset.examples).items() if n > 1]:
            raise InputError(f"duplicate question ids: {some_of(repeated)}")
    return dataset


def _read_path(path: Path, file_format: str | None, layout: str | None, need_answers: bool) -> Dataset:
    if path.is_dir():
        return read_cnn_folder(path)
    content = read_bytes(path)
    if is_workbook(content):
        return dataset_of(workbook_records(content, path.name), path.name, layout)
    text = decode(content)
    del content  # it may be 500 MB
    if fence := _FENCE.match(text):
        text = text[fence.end() :].rstrip().removesuffix("```")
    if not text or text.isspace():
        raise InputError("is empty")
    is_json = file_format in ("json", "jsonl") or bool(re.match(r"\s*(\{|\[\s*([\[\]{]|$))", text))
    if not file_format and not is_json:
        file_format = next((name for name, (fits, _) in _PUBLISHED.items() if fits(text)), None)
    if file_format == "mctest" and need_answers:
        require_answer_file(path)
    if file_format in _PUBLISHED:
        return _PUBLISHED[file_format][1](text, path)
    if file_format == "csv" or not is_json:
        return dataset_of(table_records(text), path.name, layout)
    text = text.replace("\r", "\n") if "\n" not in text else text
    if file_format == "jsonl" or (file_format != "json" and is_json_lines(text)):
        return dataset_of(line_records(text), path.name, layout)
    document = parse_json(text)
    return dataset_of(list_records(document), path.name, layout, is_version_2(document))
