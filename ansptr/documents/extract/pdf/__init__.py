"""PDF, which stores only where each letter stands. Its headings, lists and tables are found by their look."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from ansptr.documents.extract import shapes
from ansptr.documents.extract.builder import TERM, Builder, Pieces, after, part
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.pdf.layout import Line, drop_contents, drop_running_lines, text_of
from ansptr.documents.extract.pdf.pages import Page, read_pages
from ansptr.documents.extract.pdf.paragraphs import Paragraph, paragraphs
from ansptr.documents.extract.pdf.segments import Segment
from ansptr.documents.extract.tables import add_table

_NO_TITLE = re.compile(r"untitled|anonymous|^microsoft |presentation$|^slide \d|\.\w{3,4}$|^\W*$", re.I)
_WORD = re.compile(r"\w+(?:- ?\w+)?")  # the halves of a word that is cut at a line's end are not words
_UNLISTED = 20  # the level of the largest headings that are not in the outline
# A line that ends inside a web or mail address, and the line that has the rest of it.
_BROKEN_ADDRESS = re.compile(r".*(?:://|\w@)\S*(?:\.\n[a-z]|(?<=[/_@])\n[\w~-]+[./]\w).*")


def read(content: bytes) -> Document:
    title, pages = read_pages(content)
    builder = Builder(in_file=True)
    if pictures := [page.number for page in pages if page.is_picture]:
        builder.notes.append(_picture_note(pictures))
    sizes: Counter[float] = Counter()
    for page in pages:
        for segment in page.segments:
            sizes[segment.size] += 1 if segment.is_code else len(segment.text)
    if sizes:
        _add_pages(builder, pages, sizes.most_common(1)[0][0])
    builder.title = builder.title or ("" if _NO_TITLE.search(title) else " ".join(title.split()))
    return builder.document()


def _add_pages(builder: Builder, pages: list[Page], body_size: float) -> None:
    segments = [segment for page in pages for segment in page.segments]
    words = set(_WORD.findall(" ".join([segment.text for segment in segments]).lower()))
    if 5 * sum(segment.is_code for segment in segments) > 4 * len(segments):  # typewritten, and no listing
        for segment in segments:
            segment.is_code = False
    headers = drop_running_lines(pages, body_size)
    drop_contents(pages)
    found = list(paragraphs(pages, body_size))
    group, list_left = 0, 0.0
    terms: list[float] = []  # where each open term stands
    for paragraph, level in zip(found, _levels(found, body_size), strict=True):
        pieces = _joined((segment for line in paragraph.lines for segment in line), words)
        item = shapes.ITEM.match(text_of(paragraph.lines[0]))
        while terms and (level or paragraph.left < terms[-1] + 3):
            terms.pop()
            builder.close(TERM + len(terms))
        if level or (not item and paragraph.left < list_left + 3):
            group = 0
        if paragraph.grid:
            rows = [[_joined(cell, words) for cell in row] for row in paragraph.grid]
            is_bold = [all(segment.is_bold for cell in row for segment in cell) for row in paragraph.grid[:2]]
            add_table(builder, rows, int(is_bold == [True, False]))
        elif level:
            builder.heading(level, pieces)
        elif paragraph.is_term:
            builder.heading(TERM + len(terms), pieces)
            terms.append(paragraph.left)
        elif paragraph.is_code:
            builder.add("code", _listing(paragraph.lines), group)
        elif item:
            if not group:
                group, list_left = builder.list_group(shapes.marker_of(item)), paragraph.left
            builder.add("item", _without(item.end(), pieces), group, shapes.marker_of(item))
        else:
            builder.add("paragraph", pieces, group)
        for aside in paragraph.asides:
            builder.add("paragraph", _joined(aside, words))
    builder.close(0)
    for header in headers:
        builder.add("paragraph", header.pieces)


def _levels(found: list[Paragraph], body_size: float) -> list[int]:
    """Each paragraph's level as a heading, or 0. The outline decides; other headings rank by their type."""
    listed = [_outline_level(paragraph) for paragraph in found]
    looks = [_look(paragraph, body_size) for paragraph in found]
    by_size = {
        look[0]: level
        for look, level in zip(looks, listed, strict=True)
        if look and level and -look[0] > 1.15 * body_size
    }
    ranks = {look: rank for rank, look in enumerate(sorted(set(filter(None, looks))))}
    levels = [
        level or (by_size.get(look[0], _UNLISTED + min(ranks[look], 50)) if look else 0)
        for look, level in zip(looks, listed, strict=True)
    ]
    front = next((at for at, level in enumerate(listed) if level), 0)
    if front < max(20, len(found) // 20):  # authors' names are in large type too
        levels[:front] = [0] * front
    top = [at for at, look in enumerate(looks) if look and ranks[look] == 0]
    if top[:2] == [0, 1] or (len(top) == 1 and found[top[0]].page is found[0].page):
        levels[top[0]] = 1  # the title
    return levels


def _outline_level(paragraph: Paragraph) -> int:
    if paragraph.grid or len(paragraph.lines) > 3:
        return 0
    text = _letters(" ".join(map(text_of, paragraph.lines)))
    for at, (level, title) in enumerate(paragraph.page.outline):
        if text and text == _letters(title):
            del paragraph.page.outline[at]
            return min(level + 2, _UNLISTED - 1)
    return 0


def _letters(title: str) -> str:
    return re.sub(r"[\W\d_]", "", re.sub(r"^(?:Chapter|Appendix|Part)? ?[A-Z]?[\d.]*\s", "", title)).lower()


def _look(paragraph: Paragraph, body_size: float) -> tuple[float, int] | None:
    """What ranks a heading: its size, and then its depth of numbering. None for other text."""
    text = " ".join(map(text_of, paragraph.lines))
    first = paragraph.lines[0][0]
    if (
        paragraph.grid
        or len(paragraph.lines) > 3
        or shapes.CAPTION.match(text)
        or paragraph.lines[0][-1].is_field
    ):
        return None
    depth = shapes.section_depth(text)
    if (shapes.ITEM.match(text) and not depth) or not any(map(str.isalpha, text[1:])) or text[0].islower():
        return None
    if paragraph.size > 1.15 * body_size and text[-1] not in ".,;":
        return -round(paragraph.size), 0
    if not shapes.may_be_heading(text) or paragraph.size < 0.95 * body_size or first.is_code or ": " in text:
        return None
    if paragraph.is_bold or (
        len(paragraph.lines) == 1 and len(text) < 60 and (depth > 1 or (text.isupper() and len(text) > 4))
    ):
        return -round(body_size), depth or (2 if text.isupper() else 9)
    return None


def _joined(segments: Iterable[Segment], words: set[str]) -> Pieces:
    pieces: Pieces = []
    was_field = False
    for segment in segments:
        if pieces and pieces[-1][0].endswith(("-", "\xad")) and pieces[-1][0][-2:-1].isalnum():
            if _was_hyphenated(pieces[-1][0][:-1], segment.text, words):
                pieces[-1] = part(pieces[-1], 0, len(pieces[-1][0]) - 1)
        elif pieces and not _BROKEN_ADDRESS.fullmatch(f"{pieces[-1][0][-200:]}\n{segment.text[:200]}"):
            needs_colon = segment.is_field and pieces[-1][0][-1].isalnum()
            pieces.append(after("; " if was_field else ": " if needs_colon else " ", pieces[-1]))
        pieces += segment.pieces
        was_field = segment.is_field and not segment.text.startswith("[")
    return pieces


def _was_hyphenated(left: str, right: str, words: set[str]) -> bool:
    """Whether the hyphen is there only for the line's end: "ther-mostat", and not "self-service"."""
    head, tail = re.split(r"\W", left)[-1], re.split(r"\W", right)[0]
    if (head + tail).lower() in words:
        return True
    if f"{head}-{tail}".lower() in words or "-" in left.lstrip("-") or head.lower() in ("non", "self"):
        return False
    if all(len(half) > 3 and half.lower() in words for half in (head, tail)):
        return False
    return (
        head.isalpha()
        and tail.isalpha()
        and ((tail.islower() and not head.isupper()) or (head + tail).isupper())
    )


def _listing(lines: list[Line]) -> Pieces:
    margin = min(line[0].left for line in lines)
    pieces: Pieces = []
    for line in lines:
        for segment in line:
            indent = " " * min(round((segment.left - margin) / (0.6 * segment.size)), 80)
            gap = "  " if segment is not line[0] else "\n" + indent
            pieces += [after(gap, pieces[-1]), *segment.pieces] if pieces else segment.pieces
    return pieces


def _without(count: int, pieces: Pieces) -> Pieces:
    for at, each in enumerate(pieces):
        if count < len(each[0]):
            return [part(each, count), *pieces[at + 1 :]]
        count -= len(each[0])
    return []


def _picture_note(numbers: list[int]) -> str:
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])
    ]
    names = ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
    pages = f"pages {names} are only pictures" if len(numbers) > 1 else f"page {names} is only a picture"
    return f"{pages} (a scan needs OCR first)"
