"""What PDFium finds on each page: its text, its filled-in fields and its bookmarks."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ansptr.documents.extract.pdf.segments import Rule, Segment, TextPage, upright
from ansptr.errors import InputError

_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents
_MOST_RULES = 2000  # on a page; more are a drawing
_UNPRINTED = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


@dataclass(slots=True)
class Page:
    number: int
    segments: list[Segment]
    asides: list[list[Segment]]  # text outside the flow, such as what is set sideways
    is_picture: bool
    outline: list[tuple[int, str]]  # the level and title of each bookmark that leads here


def read_pages(content: bytes) -> tuple[str, list[Page]]:
    """The title that the file states, and its pages."""
    with _LOCK:
        try:
            with closing(pypdfium2.PdfDocument(content)) as pdf:
                pdf.init_forms()
                whole_words: set[str] = set()
                pages = [_page(pdf, index, whole_words) for index in range(len(pdf))]
                for mark in pdf.get_toc():
                    index = (place := mark.get_dest()) and place.get_index()
                    if index is not None and index < len(pages):
                        pages[index].outline.append((mark.level, _string(raw.FPDFBookmark_GetTitle, mark)))
                return _string(raw.FPDF_GetMetaText, pdf, b"Title"), pages
        except pypdfium2.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise InputError("needs a password to open; save a copy without one") from None
            raise InputError("is not a PDF, or is damaged") from None


def _page(pdf: Any, index: int, whole_words: set[str]) -> Page:
    with closing(pdf[index]) as page:
        text = page.get_textpage()
        found = list(
            TextPage(text, index + 1, whole_words, list(islice(_rules(page), _MOST_RULES))).segments()
        )
        turns = max(range(0, 8, 2), key=lambda turns: sum(len(s.text) for s in found if s.turns == turns))
        segments = [segment for segment in found if segment.turns == turns]
        segments += _fields(pdf, page, text.count_chars(), index + 1, turns)
        # What is slanted is a watermark.
        sideways = [[segment] for segment in found if segment.turns != turns and segment.turns % 2 == 0]
        is_picture = not found and raw.FPDFPage_CountObjects(page) > 1
        if sum(len(segment.text) for segment in found) < 20:  # a scan may be stamped with its number
            is_picture |= any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        return Page(index + 1, segments, sideways, is_picture, [])


def _rules(page: Any) -> Iterator[Rule]:
    tallest = 0.7 * page.get_height()  # a taller line frames the page or parts its columns
    left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
    for index in range(raw.FPDFPage_CountObjects(page)):
        shape = raw.FPDFPage_GetObject(page.raw, index)
        is_drawn = raw.FPDFPageObj_GetType(shape) == raw.FPDF_PAGEOBJ_PATH
        if (
            is_drawn
            and raw.FPDFPageObj_GetBounds(shape, *edges)
            and right.value - left.value < 4 < top.value - bottom.value < tallest
        ):
            yield round((left.value + right.value) / 2), -top.value, -bottom.value


def _fields(pdf: Any, page: Any, offset: int, number: int, turns: int) -> Iterator[Segment]:
    """What was filled in or typed onto the page. It counts after the page's own text."""
    box, form = raw.FS_RECTF(), pdf.formenv
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kind, value = raw.FPDFAnnot_GetSubtype(note), ""
        if kind == raw.FPDF_ANNOT_FREETEXT:
            value = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            if raw.FPDFAnnot_GetFormFieldType(form, note) in _TICKED:
                value = "[yes]" if raw.FPDFAnnot_IsChecked(form, note) else "[no]"
            elif not raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
                value = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
        elif kind == raw.FPDF_ANNOT_WIDGET:  # merging files loses the form, and keeps its fields
            value = _string(raw.FPDFAnnot_GetStringValue, note, b"V")
        is_shown = raw.FPDFAnnot_GetRect(note, box) and not raw.FPDFAnnot_GetFlags(note) & _UNPRINTED
        raw.FPDFPage_CloseAnnot(note)
        if is_shown and value.strip():
            across, down = zip(
                upright(box.left, box.top, turns), upright(box.right, box.bottom, turns), strict=True
            )
            y = min(min(down) + 16, sum(down) / 2 + 4)
            pieces = [(value, offset, offset + len(value), 0, number)]
            yield Segment(pieces, value, min(across), max(across), y, 12, is_field=True)
            offset += len(value) + 1


def _string(function: Callable[..., int], *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
