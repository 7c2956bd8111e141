"""Markdown, through pulldown-cmark, which gives each piece of text its range in the file."""

import re
from html import unescape
from typing import Any

import pyromark
from pyromark import Options

from ansptr.documents.extract.builder import Builder, Piece, part
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.elements import BLOCKS, VOID, Elements
from ansptr.documents.extract.templates import closed_tags, without_templates

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_DEFINITION_LIST
    | Options.ENABLE_WIKILINKS
)
_TAGS = {
    "Paragraph": "p",
    "Item": "li",
    "CodeBlock": "pre",
    "Table": "table",
    "TableRow": "tr",
    "TableHead": "tr",
    "DefinitionList": "dl",
    "DefinitionListTitle": "dt",
    "DefinitionListDefinition": "dd",
    "Image": "svg",  # a picture, whose description is not shown
}
_HTML = re.compile(
    r"""<!--.*?(?:-->|\Z) | <[!?][^<>]*> | (?P<entity>&\#?\w{1,32};)
    | <(?P<closing>/?)(?P<tag>[a-zA-Z][\w:.-]*+)(?P<attributes>(?:"[^"<]*"|'[^'<]*'|[^<>])*+)>""",
    re.X | re.S,
)
_ATTRIBUTE = re.compile(r"""([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_NONE: dict[str, str] = {}


def read(text: str) -> Document:
    builder = Builder(in_file=True)
    builder.title, text = without_templates(_LONE_RETURN.sub("\n", text))
    elements = Elements(builder)
    pieces, closed = elements.pieces, closed_tags(text)
    data = text.encode(errors="replace")
    text, is_ascii = data.decode(), len(data) == len(text)
    byte, offset, line = 0, 0, 1  # one place, as the parser and the user count it
    opened: list[str | None] = []
    cell, html_end = "td", 0
    event: Any
    value: Any
    for event, span in pyromark.events_with_range(text, options=_OPTIONS):
        name, value = (event, " ") if isinstance(event, str) else event.popitem()
        if name == "End":
            if tag := opened.pop():
                elements.close(tag)
            continue
        if name == "Start":
            name, value = (value, None) if isinstance(value, str) else value.popitem()
            tag, attributes = _TAGS.get(name), _NONE
            if name == "Link":
                tag, attributes = "a", {"href": value["dest_url"]}
            elif name == "Heading":
                tag = value["level"].lower()
            elif name == "List":
                tag, attributes = "ul" if value is None else "ol", {"start": str(value)}
            elif name == "TableCell":
                tag = cell
            elif tag == "tr":
                cell = "th" if name == "TableHead" else "td"
            elif name == "Strikethrough" and data.startswith(b"~~", span["start"]):
                tag = "del"
            opened.append(tag)
            if tag:
                elements.open(tag, attributes)
            if name != "HtmlBlock":
                continue
        start, end = span["start"], span["end"]
        if start < max(byte, html_end):
            continue
        line += data.count(b"\n", byte, start)
        offset = start if is_ascii else offset + len(data[byte:start].decode())
        byte = start
        length = end - start if is_ascii else len(data[start:end].decode())
        if name in ("HtmlBlock", "InlineHtml"):
            html_end = end
            _add_html(elements, (text[offset : offset + length], offset, offset + length, line, 0), closed)
        elif elements.unseen:
            continue
        elif name == "Text" or name == "SoftBreak":
            pieces.append((value, offset, offset + length, line, 0))
        elif name == "Code":
            pieces.append(_code(value, (text[offset : offset + length], offset, offset + length, line, 0)))
        elif name == "HardBreak":
            elements.open("br", _NONE)
            elements.close("br")
    elements.finish()
    return builder.document()


def _code(shown: str, source: Piece) -> Piece:
    ticks = len(source[0]) - len(source[0].lstrip("`"))
    inside = part(source, ticks, len(source[0]) - ticks)
    return (shown, *inside[1:]) if "\\|" in inside[0] else inside  # a table cell escapes its bars


def _add_html(elements: Elements, html: Piece, closed: set[str]) -> None:
    """HTML parsers give no offsets, and this may be half of an element, such as one opening tag."""
    done, line = 0, html[3]

    def add(end: int, shown: str | None = None) -> None:
        nonlocal done, line
        text, left, right, _, _ = part(html, done, end)
        if (text if shown is None else shown) and not elements.unseen:
            elements.pieces.append((shown or text, left, right, line, 0))
        done, line = end, line + text.count("\n")

    for match in _HTML.finditer(html[0]):
        add(match.start())
        tag = (match["tag"] or "").lower()
        if tag and not (
            match["tag"] in closed or tag in BLOCKS or tag in VOID or re.search("[=/]", match[0])
        ):
            continue  # a placeholder, such as <name>
        add(match.end(), unescape(match["entity"] or ""))
        if tag and not match["closing"]:
            found = _ATTRIBUTE.findall(match["attributes"])
            elements.open(tag, {name.lower(): "".join(values) for name, *values in found})
        if tag and (match["closing"] or tag in VOID or match[0].endswith("/>")):
            elements.close(tag)
    add(len(html[0]))
