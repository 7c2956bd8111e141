"""A list of nothing but links within the site is navigation, unless it is said to be something else."""

import re

from ansptr.documents.extract.builder import Builder, Pieces
from ansptr.documents.extract.contents import is_contents

_SIGNPOST = re.compile(r"(?:topics|see also|on this page|in this \w+|menu|navigation|quick links):?", re.I)
_EXTERNAL = re.compile(r"\w+:|//")


class Menu:
    def __init__(self, builder: Builder, group: int) -> None:
        self._builder, self._group, self._first = builder, group, len(builder.blocks)
        self._linked_letters, self._only_anchors = 0, True

    def count_link(self, target: str | None, pieces: Pieces) -> None:
        if target is not None and not _EXTERNAL.match(target):
            self._linked_letters += _letters(pieces)
            self._only_anchors &= target.startswith("#")

    def is_linked(self, item: Pieces) -> bool:
        linked, self._linked_letters = self._linked_letters, 0
        return 0 < linked >= _letters(item)

    def drop(self) -> None:
        blocks, first = self._builder.blocks, self._first
        if first >= len(blocks):
            return
        is_introduced = first > 0 and blocks[first - 1].group == self._group
        label = blocks[first - 1].text if is_introduced else "".join(blocks[first].headings[-1:])
        if not label or is_contents(label) or _SIGNPOST.fullmatch(label):
            del blocks[first - is_introduced :]
            self._builder.close_contents()
        elif self._only_anchors and not label.endswith(":"):
            del blocks[first:]


def _letters(pieces: Pieces) -> int:
    return sum(map(str.isalpha, "".join([each[0] for each in pieces])))
