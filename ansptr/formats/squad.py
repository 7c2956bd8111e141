"""SQuAD 1.1 and 2.0 json."""

from collections.abc import Iterator
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.records import Record, fields_of


def is_squad(document: Any) -> bool:
    articles = _articles(document)
    return isinstance(articles, list) and any("paragraphs" in fields_of(a) for a in articles[:1])


def is_version_2(document: Any) -> bool:
    return str(fields_of(document).get("version")).lower().lstrip("v").startswith("2")


def squad_records(document: Any) -> Iterator[Record]:
    for a, article in enumerate(_listed(_articles(document), "data")):
        about = fields_of(article)
        for p, paragraph in enumerate(_listed(about.get("paragraphs"), f"data[{a}].paragraphs")):
            place = f"data[{a}].paragraphs[{p}].qas"
            passage = fields_of(paragraph)
            shared = {"title": about.get("title") or f"article {a + 1}"}
            shared |= {"context": passage["context"]} if "context" in passage else {}
            for q, entry in enumerate(_listed(passage.get("qas"), place)):
                yield Record(f"{place}[{q}]", shared | fields_of(entry))


def _articles(document: Any) -> Any:
    return fields_of(document).get("data", document)


def _listed(value: Any, place: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"not SQuAD json: {place} should be a list")
    return value
