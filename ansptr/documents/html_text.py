"""The text of an HTML page as a browser would show it, and where each part stands in the file."""

import re

from bs4 import BeautifulSoup, Comment, Tag
from bs4.element import PreformattedString

_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "nav"})
_BLOCKS = re.compile(
    r"p|div|h[1-6]|li|d[dt]|tr|[ou]l|table|caption|figcaption|pre|blockquote|title|hr|section|article"
    r"|header|footer|main|aside|summary"
)
_SPACED = frozenset({"br", "td", "th"})


def html_text(content: bytes) -> tuple[str, tuple[tuple[int, int], ...]]:
    """The text, and (offset in it, line in the file) pairs in order."""
    parts, anchors = [""], [(0, 1)]
    length, line = 0, 1

    def add(text: str) -> None:
        nonlocal length
        if text := text.lstrip(" ") if parts[-1].endswith((" ", "\n")) else text:
            parts.append(text)
            length += len(text)

    # Iterative, as real pages nest deeper than Python recurses. A plain `str` closes a block.
    stack: list[object] = [BeautifulSoup(content, "html.parser")]
    while stack:
        node = stack.pop()
        if isinstance(node, Tag):
            line = node.sourceline or line
            if node.name not in _UNSEEN:
                gap = "\n\n" if _BLOCKS.fullmatch(node.name) else " " * (node.name in _SPACED)
                add(gap)
                stack += [gap, *reversed(node.contents)]
        elif type(node) is str:
            add(node)
        elif isinstance(node, Comment):
            line += node.count("\n")
        elif not isinstance(node, PreformattedString):
            for later, row in enumerate(str(node).split("\n")):
                if later:
                    line += 1
                    add(" ")
                anchors.append((length, line))
                add(re.sub(r"[ \t\r]+", " ", row))
    return "".join(parts), tuple(anchors)
