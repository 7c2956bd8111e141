"""HTML's elements, opened and closed in order, become blocks. Markdown is read as the same elements."""

from dataclasses import dataclass

from ansptr.documents.extract.builder import Builder, Pieces, plain

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = frozenset({*_HEADINGS, "p", "ul", "ol", "li", "pre", "table", "tr", "td", "th", "dl", "dt", "dd"})


@dataclass(slots=True)
class _List:
    number: int | None


class Elements:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.pieces: Pieces = []
        self._lists: list[_List] = []
        self._group = 0
        self._marker = ""
        self._columns: list[str] | None = None
        self._cells: list[Pieces] = []

    def open(self, tag: str, number: int = 1) -> None:
        self.flush()
        if tag in ("ul", "ol", "table"):
            if not self._lists:
                self._group = self.builder.resume(number) if number > 1 else self.builder.group()
            self._lists.append(_List(number if tag == "ol" else None))
            self._columns = None
        elif tag == "li" and self._lists:
            current = self._lists[-1]
            self._marker = "-" if current.number is None else f"{current.number}."
            if current.number is not None:
                current.number += 1

    def close(self, tag: str) -> None:
        if tag in _HEADINGS:
            self.builder.heading(_HEADINGS[tag], self._take())
        elif tag == "pre":
            self.builder.add("code", self._take(), self._group)
        elif tag == "td":
            self._cells.append(self._take())
        elif tag == "tr":
            if self._columns is None:
                self._columns = [plain(cell) for cell in self._cells]
            else:
                self.builder.row(self._columns, self._cells, self._group)
            self._cells = []
        else:
            self.flush()
            if tag in ("ul", "ol", "table"):
                self._lists.pop()
                self._group *= bool(self._lists)

    def flush(self) -> None:
        if self.pieces:
            self.builder.add("item" if self._marker else "paragraph", self._take(), self._group, self._marker)
            self._marker = ""

    def _take(self) -> Pieces:
        pieces = self.pieces[:]
        self.pieces.clear()
        return pieces
