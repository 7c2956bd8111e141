"""A page's text in reading order: column by column, without running headers or lists of page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import groupby, pairwise
from statistics import median

from ansptr.documents.extract.contents import is_contents
from ansptr.documents.extract.pdf.pages import Page
from ansptr.documents.extract.pdf.segments import Segment

Line = list[Segment]  # from left to right

_PAGE_NUMBER = re.compile(r"[-–\s]*(?:(?i:page) )?(?:\d{1,3}|[ivxl]+)(?: ?(?:of|/) ?\d+)?[-–\s]*")
_ENDS_IN_PAGE = re.compile(r"(?:^|[\s.,–-])(?:\d{1,4}|[ivxl]+),?$")
_LEADER = re.compile(r"(?:\. ?){4} ?\d+$")
_MOST_COLUMNS = 4


def lines_of(segments: list[Segment]) -> list[Line]:
    lines: list[Line] = []
    for segment in sorted(segments, key=lambda segment: segment.y):
        if lines and segment.y - lines[-1][0].y < 0.45 * max(segment.size, lines[-1][0].size):
            lines[-1].append(segment)
        else:
            lines.append([segment])
    return [sorted(line, key=lambda segment: segment.left) for line in lines]


def text_of(line: Line) -> str:
    return " ".join([segment.text for segment in line])


def drop_running_lines(pages: list[Page], body_size: float) -> list[Segment]:
    """A header stands apart at a page's edge, and comes again at that height or counts the pages.

    Returns what is on most pages, such as a policy's number, which is worth saying once.
    """
    edges = [(page, line) for page in pages for line in _edge_lines(page) if line[0].size < 1.15 * body_size]
    seen = Counter(sign for page, line in edges for sign in _signs(page, line))
    running: defaultdict[str, list[Segment]] = defaultdict(list)
    for page, line in edges if len(pages) > 1 else []:
        if any(seen[sign] > 1 for sign in _signs(page, line)) or _PAGE_NUMBER.fullmatch(text_of(line)):
            for segment in line:
                running[segment.text].append(segment)
        elif line[0].size < 0.9 * body_size and line[0].y >= max(each.y for each in page.segments) - 1:
            page.asides.append(line)  # small print
        else:
            continue
        dropped = set(map(id, line))
        page.segments = [segment for segment in page.segments if id(segment) not in dropped]
    return [same[0] for text, same in running.items() if 2 * len(same) > len(pages) + 1 and len(text) > 3]


def _edge_lines(page: Page) -> list[Line]:
    edges: dict[float, Line] = {}
    lines = lines_of([segment for segment in page.segments if not segment.is_field])
    for side in (lines, lines[::-1])[: len(lines)]:
        for count in (1, 2, 3):
            outer, inner = side[count - 1 : count], side[count : count + 1]
            if outer and (
                abs(outer[0][0].y - inner[0][0].y) > 1.7 * outer[0][0].size if inner else count == 1
            ):
                edges |= {line[0].y: line for line in side[:count]}
                break
    return list(edges.values())


def _signs(page: Page, line: Line) -> set[Hashable]:
    height, text = round(line[0].y / 4), text_of(line)
    words = text.split()
    numbers = words[:1] + words[-1:] + re.findall(r"(?i)(?<=page )\d+|\d+(?= ?/ ?\d+$)", text)
    counts = {
        (height, int(number) - page.number) for number in numbers if number.isdecimal() and len(number) < 6
    }
    romans = {(height, "roman") for number in numbers if re.fullmatch("[ivxl]+", number)}
    return {(text, height), *counts, *romans}


def drop_contents(pages: list[Page]) -> None:
    """Leave out the contents and the index: lines that end in page numbers, from such a heading on."""
    goes_on = False
    for page in pages:
        lines = lines_of(page.segments)
        headings = [at for at, line in enumerate(lines) if _names_contents(line)]
        leaders = sum(bool(_LEADER.search(text_of(line)[-20:])) for line in lines)
        if not headings and not goes_on and (len(pages) < 20 or leaders < 10):  # a price list has leaders too
            continue
        entries = [at for at, line in enumerate(lines) if any(_is_entry(each, len(pages)) for each in line)]
        first = 0 if goes_on else min(entries[:1] + headings, default=0)
        goes_on = len(pages) > 2 and len(entries) > 2 and 2 * len(entries) > entries[-1] - first > 0
        if goes_on:
            page.segments = [segment for line in lines[:first] + lines[entries[-1] + 1 :] for segment in line]
            goes_on = entries[-1] > len(lines) - 4


def _names_contents(line: Line) -> bool:
    return len(line) < 3 and is_contents(re.sub(r"^[A-Z]?[\d.]+ ", "", text_of(line)))


def _is_entry(segment: Segment, page_count: int) -> bool:
    found = _ENDS_IN_PAGE.search(segment.text[-8:])
    return found is not None and int(re.sub(r"\D", "", found[0]) or 0) <= page_count


def flows(segments: list[Segment], columns: int = 1) -> Iterator[list[Line]]:
    """The stretches of a page that are each read from top to bottom."""
    lines = lines_of(segments)
    edges = Counter(round(segment.left / 3) for segment in segments if len(segment.text) > 12)
    for edge, _ in edges.most_common(5) if columns < _MOST_COLUMNS else ():
        if len(parts := _parts(lines, edge * 3 - 4)) > 1:
            for part in parts:
                yield from flows(part, columns + 1)
            return
    if lines:
        yield lines


def _parts(lines: list[Line], gutter: float) -> list[list[Segment]]:
    """The columns on either side of a gutter, and what stands above and below them."""
    parts: list[list[Segment]] = [[]]
    for _, group in groupby(lines, lambda line: any(each.left < gutter < each.right for each in line)):
        band = [segment for line in group for segment in line]
        if sides := _columns(band, gutter):
            parts += [*sides, []]
        else:
            parts[-1] += band
    return [part for part in parts if part]


def _columns(band: list[Segment], gutter: float) -> list[list[Segment]]:
    """Its two sides if they are columns of prose, and nothing if it is a table or one column."""
    left = [segment for segment in band if segment.right <= gutter]
    right = [segment for segment in band if segment.left >= gutter]
    if len(left) + len(right) < len(band) or len(left) < 2 or len(right) < 2:
        return []
    if all(segment.rules and segment.rules[0] < gutter for segment in right):
        return []
    wordy = [median(len(text_of(line).split()) for line in lines_of(side)) >= 4 for side in (left, right)]
    drawn = sorted(band, key=lambda segment: segment.order)
    # A table is drawn row by row, and so are some columns; their lines start in mid-sentence.
    crossings = [b for a, b in pairwise(drawn) if (a.left < gutter) != (b.left < gutter) and not b.is_field]
    if len(crossings) < 3:
        is_prose = any(wordy) and len(band) > 4 and not any(segment.is_field for segment in band)
    else:
        is_prose = all(wordy) and all(_flows_on(side) for side in (left, right))
        is_prose = is_prose and (len(crossings) > len(band) * 0.8 or len(crossings) < len(band) * 0.1)
    return [left, right] if is_prose else []


def _flows_on(side: list[Segment]) -> bool:
    lines = lines_of(side)
    starts = sum(line[0].text[0].islower() for line in lines)
    return len(side) < 1.3 * len(lines) and 0.3 * len(lines) < starts and "." in text_of(side)
