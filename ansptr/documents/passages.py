"""Cut a document into passages that follow its sections."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec import Struct, structs

from ansptr.documents.extract import Block, Document, Location, locate
from ansptr.text.passages import short_spans

LONGEST = 700  # characters
_LONGEST_CAPTION = 160


class Part(Struct, array_like=True):
    """A block, or a piece of a long one. Offsets count in the document's text as a reader sees it."""

    kind: str
    start: int
    end: int
    place: list[int]
    group: int
    marker: str  # stands before `start`, with a space
    goes_on: bool  # with the block of the part before it


class Passage(Struct, array_like=True):
    """Each passage's `lead` and `text`, end to end, are the document's text as a reader sees it."""

    lead: str  # white space, and the headings that open here
    opens: bool  # its section
    text: str
    start: int
    headings: tuple[str, ...]
    caption: str  # what introduced the list or table that this passage goes on with
    parts: list[Part]

    @property
    def term(self) -> Part | None:
        """A heading that is text as well, such as an option above what it does."""
        first = self.parts[0]
        return first if self.parts[1:] and self.headings[-1:] == (self.cut(first.start, first.end),) else None

    def cut(self, start: int, end: int) -> str:
        return self.text[start - self.start : end - self.start]

    def part_at(self, offset: int) -> Part:
        return next((part for part in self.parts if offset < part.end), self.parts[-1])

    def locate(self, start: int, end: int) -> Location:
        """Where a span stands in the file. One that leaves its page ends with it."""
        found = [
            locate(self.cut(p.start, p.end), p.place, max(start - p.start, 0), min(end, p.end) - p.start)
            for p in self.parts
            if start < p.end and p.start < end
        ]
        return found[0]._replace(end=max(each.end for each in found if each.page == found[0].page))


def joined(passages: Sequence[Passage]) -> Passage:
    """Passages that follow each other in one section, as one."""
    text = passages[0].text + "".join(each.lead + each.text for each in passages[1:])
    return structs.replace(passages[0], text=text, parts=[part for each in passages for part in each.parts])


def cut_passages(document: Document) -> Iterator[Passage]:
    passage, length, caption = None, 0, ""
    before = Block("paragraph", "", (), ())
    for index, block in enumerate(document.blocks):
        in_group = bool(block.group) and block.group == before.group
        if not in_group:
            caption = block.text[-_LONGEST_CAPTION:] if block.group and block.kind == "paragraph" else ""
        opens = block.headings != before.headings or "answer" in (block.kind, before.kind)
        lead = ("\n" if in_group else "\n\n") * bool(length)
        if opens:
            pairs = zip(block.headings, before.headings, strict=False)
            shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            lead += "".join(f"{heading}\n\n" for heading in block.headings[shared:] if heading != block.text)
        # A paragraph stays with the list or code that it introduces.
        ahead = document.blocks[index + 1 : index + 2] if block.text.endswith(":") or block.group else []
        wanted = sum(min(len(each.text), LONGEST // 3) for each in ahead) * (not in_group)
        for gap, text, place in _pieces(block):
            marker = block.marker if gap is None else ""
            lead, shown = lead if gap is None else gap, f"{marker} {text}" if marker else text
            length += len(lead) + len(shown)
            part = Part(block.kind, length - len(text), length, place, block.group, marker, gap is not None)
            if passage and not opens and length - passage.start + wanted <= _room(passage):
                passage.text += lead + shown
                passage.parts.append(part)
            else:
                if passage:
                    yield passage
                passage = Passage(
                    lead, opens, shown, length - len(shown), block.headings, caption * in_group, [part]
                )
            opens = False
        before = block
    if passage:
        yield passage


def _room(passage: Passage) -> int:
    """A line or two, such as a label, would mean little as a passage of its own."""
    return 2 * LONGEST if len(passage.text) < LONGEST // 6 else LONGEST


def _pieces(block: Block) -> Iterator[tuple[str | None, str, list[int]]]:
    """The space before each piece but the first, its text and its place."""
    if len(block.text) <= LONGEST or block.kind == "answer":
        yield None, block.text, list(block.place)
        return
    text, offsets = block.text, [*block.place[::5], len(block.text)]
    last_end, counted, lines = None, 0, 0
    for start, end in short_spans(text, LONGEST):
        place: list[int] = []
        for run in range(bisect_right(offsets, start) - 1, bisect_left(offsets, end)):
            offset, left, right, line, page = block.place[5 * run : 5 * run + 5]
            if offset < start:  # line ends are counted on from the last piece, as one run may be huge
                lines = (lines if counted > offset else 0) + text.count("\n", max(counted, offset), start)
                counted, line = start, line and line + lines
            high = right if offsets[run + 1] <= end else min(left + end - offset, right)
            place += (max(offset - start, 0), min(left + max(start - offset, 0), right), high, line, page)
        yield None if last_end is None else text[last_end:start], text[start:end], place
        last_end = end
