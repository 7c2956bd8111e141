"""Questions nested under their passage: SQuAD 1.1 and 2.0, simpletransformers and MRQA."""

import re
from collections.abc import Iterator
from typing import Any

from ansptr.errors import InputError
from ansptr.formats.records import Record, fields_of


def is_version_2(document: Any) -> bool:
    return bool(re.fullmatch(r"v?2(\.0)?", str(fields_of(document).get("version")).strip().lower()))


def is_squad(records: list[Record]) -> bool:
    return "paragraphs" in records[0].fields and not records[0].has("question")


def squad_records(articles: list[Record]) -> Iterator[Record]:
    for a, (_, article) in enumerate(articles):
        title = {"title": article.get("title") or f"article {a + 1}"}
        for p, paragraph in enumerate(_listed(article.get("paragraphs"), f"data[{a}].paragraphs")):
            yield from _questions(fields_of(paragraph) | title, f"data[{a}].paragraphs[{p}].qas")


def is_passages(records: list[Record]) -> bool:
    return any("qas" in record.fields for record in records[:2])


def passage_records(passages: list[Record]) -> Iterator[Record]:
    for place, passage in passages:
        if passage.keys() != {"header"}:  # MRQA's first line
            yield from _questions(passage, f"{place}, qas")


def _questions(passage: dict[str, Any], place: str) -> Iterator[Record]:
    shared = {name: passage[name] for name in ("title", "context", "document_id") if name in passage}
    for q, entry in enumerate(_listed(passage.get("qas"), place)):
        fields = shared | fields_of(entry)
        if isinstance(detected := fields.get("detected_answers"), list):
            fields["answers"] = _mrqa_answers(detected, fields.get("answers") or [], f"{place}[{q}]")
        yield Record(f"{place}[{q}]", fields)


def _mrqa_answers(detected: list[Any], accepted: Any, place: str) -> list[Any]:
    """Those with offsets come first, to train on. All of them count in scoring."""
    try:
        placed = [{"text": answer["text"], "start": answer["char_spans"][0][0]} for answer in detected]
    except LookupError, TypeError:
        raise InputError(f"{place}: a detected answer needs 'text' and 'char_spans'") from None
    texts = [answer["text"] for answer in placed]
    return placed + [text for text in _listed(accepted, f"{place}.answers") if text not in texts]


def _listed(value: Any, place: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"not SQuAD json: {place} should be a list")
    return value
