"""WikiQA: labelled pairs, as a TSV with a header or as three bare columns."""

import re
from pathlib import Path

from ansptr.formats.example import Dataset
from ansptr.formats.lines import opening_lines, tab_rows
from ansptr.formats.pairs import pairs_dataset
from ansptr.formats.records import Record

_HEADER = ["QuestionID", "Question", "DocumentID", "DocumentTitle", "SentenceID", "Sentence", "Label"]
_COLUMNS = ("question_id", "question", "document_id", "document_title", "sentence_id", "candidate", "label")
_BARE_COLUMNS = ("question", "candidate", "label")


def is_wikiqa(text: str) -> bool:
    return _has_header(text) or bool(re.fullmatch(r"[^\t]+\t[^\t]+\t[01]", opening_lines(text)[0]))


def read_wikiqa(text: str, path: Path) -> Dataset:
    columns = _COLUMNS if _has_header(text) else _BARE_COLUMNS
    rows = ((number, cells) for number, cells in tab_rows(text, [len(columns)]) if cells != _HEADER)
    records = [Record(f"line {number}", dict(zip(columns, cells, strict=True))) for number, cells in rows]
    return pairs_dataset(records, path.name)


def _has_header(text: str) -> bool:
    return opening_lines(text)[0].split() == _HEADER
