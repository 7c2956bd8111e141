"""Label Studio's JSON export of a question-answering project."""

from collections.abc import Iterator
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.records import Record, fields_of


def is_label_studio(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else None
    return isinstance(fields_of(first).get("data"), dict)


def label_studio_records(tasks: Any) -> Iterator[Record]:
    for number, task in enumerate(tasks, start=1):
        try:
            regions = [
                result["value"]
                for annotation in task.get("annotations") or []
                if not annotation.get("was_cancelled")
                for result in annotation.get("result") or []
                if result.get("type") == "labels"
            ]
            data = {k: v for k, v in fields_of(task["data"]).items() if not k.startswith("answer")}
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"task {number} is not laid out as a Label Studio task") from None
        yield Record(f"task {number}", {"id": task.get("id")} | data | {"answer": regions})
