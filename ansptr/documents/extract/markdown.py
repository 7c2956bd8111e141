"""Markdown, through pulldown-cmark, which gives each piece of text its range in the file."""

from typing import Any

import pyromark
from pyromark import Options

from ansptr.documents.extract.builder import Builder
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.elements import Elements

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_YAML_STYLE_METADATA_BLOCKS | Options.ENABLE_STRIKETHROUGH
_TAGS = {
    "Paragraph": "p",
    "Item": "li",
    "CodeBlock": "pre",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "TableCell": "td",
}


def read(text: str) -> Document:
    builder = Builder(in_file=True)
    elements = Elements(builder)
    pieces, data = elements.pieces, text.encode()
    byte, offset, line = 0, 0, 1
    opened: list[str | None] = []
    event: Any
    for event, span in pyromark.events_with_range(text, options=_OPTIONS):
        name, value = (event, " ") if isinstance(event, str) else event.popitem()
        if name == "Start":
            name, value = (value, None) if isinstance(value, str) else value.popitem()
            tag = _TAGS.get(name)
            if name == "Heading":
                tag = value["level"].lower()
            elif name == "List":
                tag = "ul" if value is None else "ol"
            opened.append(tag)
            if tag:
                elements.open(tag, value if tag == "ol" else 1)
        elif name == "End":
            if tag := opened.pop():
                elements.close(tag)
        elif name in ("Text", "Code", "SoftBreak", "HardBreak") and opened != [None]:
            start, end = span["start"], span["end"]
            line += data.count(b"\n", byte, start)
            offset += len(data[byte:start].decode())
            byte, source = start, data[start:end].decode()
            left = offset + max(0, source.find(value))
            pieces.append(
                (value, left, left + len(value) if value in source else offset + len(source), line, 0)
            )
    return builder.document()
