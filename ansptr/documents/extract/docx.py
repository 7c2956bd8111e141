"""Word documents, with tracked changes accepted."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from ansptr.documents.extract import shapes
from ansptr.documents.extract.archive import opened
from ansptr.documents.extract.builder import Builder, Pieces, piece
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.tables import MAX_SPAN, add_table

_P, _TABLE, _ROW, _CELL, _RUN, _BOX, _VALUE = map(
    qn, ["w:p", "w:tbl", "w:tr", "w:tc", "w:r", "w:txbxContent", "w:val"]
)
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a text box's copy
_UNSEEN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), _FALLBACK}
_HEADING = re.compile(r"heading (\d)")
_BOLD_LEVEL = 20


def read(content: bytes) -> Document:
    with opened(content, "docx"):
        return _Word(docx.Document(io.BytesIO(content))).document()


class _Word:
    def __init__(self, file: Any) -> None:
        self._file, self._builder = file, Builder()
        self._styles = {
            style.get(qn("w:styleId")): style for style in _within(file.styles.element, qn("w:style"))
        }
        self._formats: dict[tuple[str | None, str | None], str | None] = {}
        for numbering in self._parts("numbering"):
            abstract = {each.get(qn("w:abstractNumId")): each for each in numbering.iter(qn("w:abstractNum"))}
            for each in numbering.iter(qn("w:num")):
                for level in abstract.get(_value(each, "abstractNumId"), each).iter(qn("w:lvl")):
                    self._formats[each.get(qn("w:numId")), level.get(qn("w:ilvl"))] = _value(level, "numFmt")
        self._counts: Counter[tuple[str, int]] = Counter()
        self._group = 0

    def document(self) -> Document:
        self._add(self._file.element.body)
        self._builder.close(0)
        notes = (part for kind in ("footnotes", "endnotes", "header", "footer") for part in self._parts(kind))
        for text in dict.fromkeys(_text(paragraph) for part in notes for paragraph in _within(part, _P)):
            if not re.fullmatch(r"(?i)\W*(page)?[\W\d]*(of[\W\d]*)?", text):
                self._builder.add("paragraph", [piece(text)])
        return self._builder.document()

    def _parts(self, kind: str) -> Iterator[Any]:
        for link in self._file.part.rels.values():
            if link.reltype.endswith(f"/{kind}") and not link.is_external:
                yield parse_xml(link.target_part.blob)

    def _add(self, parent: Any) -> None:
        for node in _within(parent, _P, _TABLE):
            if node.tag == _TABLE:
                self._table(node)
                continue
            self._paragraph(node)
            for box in _within(node, _BOX):
                self._add(box)

    def _paragraph(self, node: Any) -> None:
        text, style = _text(node).strip(), self._styles.get(_value(node, "pPr/pStyle"))
        name = (_value(style, "name") or "").lower()
        if not text or name.startswith(("toc ", "index ", "table of figures")):
            return
        heading, outline = _HEADING.fullmatch(name), self._inherited(node, "pPr/outlineLvl") or "9"
        level = (
            1
            if name == "title"
            else 1 + int(heading[1])
            if heading
            else (2 + int(outline)) * (outline != "9")
        )
        marker = self._marker(node)
        if not (level or marker) and _is_bold(node) and shapes.may_be_heading(text) and ":" not in text:
            level = _BOLD_LEVEL + shapes.section_depth(text)
        if not (level or marker) and (item := shapes.ITEM.match(text)):
            marker, text = shapes.marker_of(item), text[item.end() :]
        self._group = (self._group or self._builder.list_group(marker)) if marker and not level else 0
        if level:
            self._builder.heading(level, [piece(text)])
        elif marker:
            self._builder.add("item", [piece(text)], self._group, marker)
        else:
            self._builder.add("code" if re.search("code|preformatted", name) else "paragraph", [piece(text)])

    def _marker(self, node: Any) -> str:
        name, depth = self._inherited(node, "pPr/numPr/numId"), self._inherited(node, "pPr/numPr/ilvl") or "0"
        if not name or name == "0":
            return ""
        self._counts[name, int(depth)] += 1
        for deeper in range(int(depth) + 1, 9):
            del self._counts[name, deeper]
        is_counted = self._formats.get((name, depth)) not in (None, "bullet", "none")
        return f"{self._counts[name, int(depth)]}." if is_counted else "-"

    def _inherited(self, node: Any, path: str) -> str | None:
        value, style = _value(node, path), _value(node, "pPr/pStyle")
        for _ in range(10):  # styles may be based on each other in a ring
            if value is not None or style not in self._styles:
                break
            value, style = _value(self._styles[style], path), _value(self._styles[style], "basedOn")
        return value

    def _table(self, table: Any) -> None:
        self._group, nodes = 0, list(_within(table, _ROW))
        if len(nodes) < 2 or next(table.iterdescendants(_TABLE), None) is not None:  # only layout
            self._add(table)
            return
        rows: list[list[Pieces]] = []
        for node in nodes:
            row: list[Pieces] = [[] for _ in range(min(int(_value(node, "trPr/gridBefore") or 0), MAX_SPAN))]
            for cell in _within(node, _CELL):
                pieces = [piece(" ".join(map(_text, _within(cell, _P))))]
                if _value(cell, "tcPr/vMerge") in ("", "continue") and rows and len(row) < len(rows[-1]):
                    pieces = rows[-1][len(row)]
                row += [pieces] * min(int(_value(cell, "tcPr/gridSpan") or 1), MAX_SPAN)
            rows.append(row)
        has_header = _is_on(nodes[0], "trPr/tblHeader") or (_is_bold(nodes[0]) and not _is_bold(nodes[1]))
        add_table(self._builder, rows, int(has_header))


def _within(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost such elements, also inside links, content controls and tracked insertions."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN and _value(child, "sdtPr/showingPlcHdr") is None:
            yield from _within(child, *tags)


def _text(paragraph: Any) -> str:
    runs = (
        run
        for run in _within(paragraph, _RUN)
        if not (_is_on(run, "rPr/vanish") or _is_on(run, "rPr/strike"))
    )
    text = ""
    for run in runs:
        is_power = (
            text[-1:].isdigit() and _value(run, "rPr/vertAlign") == "superscript" and run.text.isdigit()
        )
        text += "^" * is_power + run.text
    return text


def _is_bold(node: Any) -> bool:
    return all(_is_on(run, "rPr/b") for run in _within(node, _RUN) if run.text.strip())


def _is_on(node: Any, path: str) -> bool:
    return _value(node, path) in ("", "1", "true", "on")


def _value(node: Any, path: str) -> str | None:
    """Empty for an element that has no value, and None for no element."""
    for name in path.split("/"):
        node = None if node is None else node.find(qn(f"w:{name}"))
    return None if node is None else str(node.get(_VALUE, ""))
