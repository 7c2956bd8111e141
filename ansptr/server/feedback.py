"""Answers that people have marked, as a file that `ansptr run` trains on."""

import csv
import io
import json
import re
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

from ansptr.errors import InputError, file_errors
from ansptr.formats.predictions import inert
from ansptr.store.outputs import check_not_input, new_file
from ansptr.text.passages import sentence_ends

MAX_FILE_BYTES = 50_000_000
_COLUMNS = (
    "question",
    "context",
    "answer",
    "answer_start",
    "title",
    "marked_in",
)  # the last shows it is ours
_REACH = 600  # characters on each side of the answer
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


class Feedback:
    def __init__(self, path: Path, served: Sequence[Path]) -> None:
        self.path, self._is_table = path, path.suffix.lower() == ".csv"
        self._lock = threading.Lock()
        if not self._is_table and path.suffix.lower() != ".jsonl":
            raise InputError(f"{path}: the feedback file's name must end in .jsonl or .csv")
        check_not_input(path, served)
        places = (path.resolve(), path.parent.resolve())  # they differ for a link
        if self._is_table and any(p.is_relative_to(root.resolve()) for p in places for root in served):
            raise InputError(f"{path}: would be served as a document; put it elsewhere, or end it in .jsonl")
        self._append(b"")  # a file that cannot be written is refused now

    def add(self, question: str, text: str, start: int, answer: str, source: str = "") -> None:
        """`answer` stands at `start` in `text`, of which the sentences around it are kept."""
        if not text.startswith(answer, start):
            raise InputError("the answer is not at that place in the text; if it has changed, ask again")
        question, answer, source = (_NOT_TEXT.sub(" ", each) for each in (question, answer, source))
        start, answer = start + len(answer) - len(answer.lstrip()), answer.strip()
        if not answer or not (question := " ".join(question.split())):
            raise InputError("the question or the answer is blank")
        context, start = _passage_around(text, start, start + len(answer))
        start += self._is_table and inert(context) != context  # the quote that will stand in front
        # A quote in front would make it another answer, and a bracket would be taken for packing.
        is_packed = (self._is_table and inert(answer) != answer) or answer[0] in "[{"
        cell = json.dumps({"text": answer, "answer_start": start}) if is_packed else answer
        row = (question, context, cell, start, source, "ansptr serve")
        line = _csv(map(inert, row)) if self._is_table else json.dumps(dict(zip(_COLUMNS, row, strict=True)))
        self._append(f"{line}\n".encode())

    @file_errors()
    def _append(self, row: bytes) -> None:
        """The file is replaced whole, so that a crash or a full disk cannot leave half a row."""
        with self._lock:
            if self.path.exists() and not self.path.is_file():
                raise InputError(f"{self.path}: exists and is not a file; name another")
            if not self.path.exists():
                self.path.touch(0o600)  # it holds parts of the documents
            if self.path.stat().st_size + len(row) > MAX_FILE_BYTES:
                raise InputError(f"{self.path}: is at its limit of {MAX_FILE_BYTES:,} bytes; move it away")
            with new_file(self.path) as file:
                header = (
                    f"\ufeff{_csv(_COLUMNS)}\n".encode() if self._is_table else b""
                )  # the mark tells Excel
                rows = self.path.read_bytes() or header
                if rows and not self._is_ours(rows.partition(b"\n")[0]):
                    raise InputError(f"{self.path}: exists and is not a feedback file; name another")
                rows += b"\n" * bool(rows and not rows.endswith(b"\n"))
                file.write(rows if row in rows else rows + row)

    def _is_ours(self, first_line: bytes) -> bool:
        if self._is_table:  # without the mark, a spreadsheet has saved it in another encoding
            return first_line.strip().replace(b'"', b"") == f"\ufeff{','.join(_COLUMNS)}".encode()
        return first_line.startswith(b"{") and f'"{_COLUMNS[-1]}":'.encode() in first_line


def _passage_around(text: str, start: int, end: int) -> tuple[str, int]:
    """Whole sentences, and where `start` is in them."""
    low, high = max(0, start - _REACH), end + _REACH
    ends = [low + at for at in sentence_ends(text[low:high])]
    first = min((at for at in ends if at <= start), default=low) if low else 0
    last = max((at for at in ends if at >= end), default=high) if high < len(text) else len(text)
    before, rest = (_NOT_TEXT.sub(" ", part) for part in (text[first:start], text[start:last]))
    return before.lstrip() + rest.rstrip(), len(before.lstrip())


def _csv(cells: Iterable[object]) -> str:
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_ALL, lineterminator="").writerow(cells)
    return line.getvalue()
