"""PowerPoint slides, each under its title, with the speaker's notes. A slide's number is its page."""

import io
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from ansptr.documents.extract.archive import opened
from ansptr.documents.extract.builder import Builder, Pieces, piece
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.tables import add_table

_RUNNING = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def read(content: bytes) -> Document:
    builder = Builder()
    with opened(content, "pptx"):
        for number, slide in enumerate(pptx.Presentation(io.BytesIO(content)).slides, start=1):
            if slide.element.get("show") not in ("0", "false"):
                _add_slide(builder, slide, number)
    return builder.document()


def _add_slide(builder: Builder, slide: Any, page: int) -> None:
    builder.close(0)
    title = slide.shapes.title
    if title is not None and title.has_text_frame:
        builder.heading(1 if page == 1 else 2, [piece(title.text_frame.text, page=page)])
    for shape in _shapes(slide.shapes):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        if getattr(shape, "has_table", False):
            add_table(builder, _rows(shape.table, page), int(shape.table.first_row))
        elif shape.has_text_frame and shape != title and role not in _RUNNING:
            _add_text(builder, shape.text_frame, role in _BULLETED, page)
    if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
        _add_text(builder, slide.notes_slide.notes_text_frame, False, page)


def _shapes(shapes: Any) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if not shape.element.xpath("*/p:cNvPr[@hidden='1']"):
            yield from _shapes(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _add_text(builder: Builder, frame: Any, has_bullets: bool, page: int) -> None:
    group = count = 0
    for paragraph in frame.paragraphs:
        pieces = [piece(paragraph.text, page=page)]
        bullets = {node.tag.rpartition("}")[2] for node in paragraph._p.xpath("a:pPr/*")}
        if "buNone" not in bullets and (has_bullets or bullets & {"buChar", "buAutoNum"}):
            group, count = group or builder.group(), count + ("buAutoNum" in bullets)
            builder.add("item", pieces, group, f"{count}." if "buAutoNum" in bullets else "-")
        else:
            builder.add("paragraph", pieces)
            group = count = 0


def _rows(table: Any, page: int) -> list[list[Pieces]]:
    rows: list[list[Pieces]] = []
    for cells in (row.cells for row in table.rows):
        row: list[Pieces] = []
        for cell in cells:
            if cell._tc.hMerge and row:
                row.append(row[-1])
            else:
                row.append(rows[-1][len(row)] if cell._tc.vMerge and rows else [piece(cell.text, page=page)])
        rows.append(row)
    return rows
