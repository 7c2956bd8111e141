"""A web page as a browser shows it, with each text's line in the file."""

from typing import Any

from lxml import etree

from ansptr.documents.extract.builder import Builder, piece, plain
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.elements import Elements
from ansptr.documents.extract.unseen import hidden_by
from ansptr.errors import InputError

_NOT_IN_CELLS = ("table", "h1", "h2", "h3", "h4")


def read(text: str) -> Document:
    builder = Builder()
    builder.title = add_page(builder, text) or builder.title
    return builder.document()


def add_page(builder: Builder, text: str, has_lines: bool = True) -> str:
    """Returns the page's <title>."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise InputError("has elements nested too deeply to be read")
    if root is None:
        return ""
    for table in root.iter("table"):
        _undo_layout(table)
    elements = Elements(builder, hidden_by("".join(style.text or "" for style in root.iter("style"))))
    line = 0
    for top in (root, *root.itersiblings("*")):  # the parser puts what follows </html> beside it
        for event, node in etree.iterwalk(top, events=("start", "end", "comment", "pi")):
            if event == "start":
                line = max(line, node.sourceline or 0)
                elements.open(node.tag, dict(node.items()))
            elif event == "end":
                elements.close(node.tag)
            else:
                line += (node.text or "").count("\n")
            if words := node.text if event == "start" else node.tail:
                if not elements.unseen:
                    elements.pieces.append((words, 0, len(words), line * has_lines, 0))
                line += words.count("\n")
    elements.finish()
    return plain([piece(root.findtext("head/title") or "")])


def _undo_layout(table: Any) -> None:
    """A table that only places parts of the page holds no rows of data."""
    rows = table.xpath("tr | */tr")
    has_parts = next(table.iterdescendants(*_NOT_IN_CELLS), None) is not None
    if has_parts or len(rows) < 2 or table.get("role") == "presentation":
        for node in (table, *rows, *(cell for row in rows for cell in row.iterchildren("td", "th"))):
            node.tag = "div"
