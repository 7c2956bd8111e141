"""Plain text, whose headings and lists are found by their shape."""

import re

from ansptr.documents.extract.builder import Builder, Pieces
from ansptr.documents.extract.document import Document

_ITEM = re.compile(r"\s*([-*•]|\d{1,2}[.)])\s+")


def read(text: str) -> Document:
    builder = Builder(in_file=True)
    pieces: Pieces = []
    marker, group = "", 0
    for number, line in enumerate(re.finditer(r"[^\r\n]*(?:\r\n?|\n|\Z)", text), start=1):
        item = _ITEM.match(line[0])
        if pieces and (item or not line[0].strip()):
            builder.add("item" if marker else "paragraph", pieces, group, marker)
            pieces = []
        if line[0].strip():
            if not pieces:
                marker, group = (item[1], group or builder.group()) if item else ("", 0)
            skip = item.end() if item else 0
            pieces.append((line[0][skip:], line.start() + skip, line.end(), number, 0))
    return builder.document()
