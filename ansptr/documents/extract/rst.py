"""reStructuredText: plain text with directives and inline markup. Docutils would give no offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from ansptr.documents.extract.builder import Pieces, before, part, set_of
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.plain_text import PlainText

_DIRECTIVE = re.compile(r"\.\.\s+(?:\w+:)?([\w-]+)::\s*")
_FOOTNOTE = re.compile(r"\.\. \[[^\]]+\]\s*")
_OPTION = re.compile(r":[\w -]+:(?:\s|$)")
_CODE = set_of("code code-block sourcecode doctest testcode testoutput parsed-literal productionlist math")
_UNSEEN = set_of(
    "toctree contents index image raw include literalinclude highlight meta module currentmodule program "
    "role sectionauthor moduleauthor tabularcolumns testsetup testcleanup default-role sectnum "
    "audit-event"
)
_TERMS = re.compile(
    r"function|(?:class|static|abstract|coroutine)?(?:method|function)|class|attribute|property|data|exception|"
    r"decorator|(?:cmd)?option|envvar|describe|macro|member|type|var|struct|opcode|confval|setting|pdbcommand"
)
_VERSIONS = {
    "versionadded": "New in version ",
    "versionchanged": "Changed in version ",
    "deprecated": "Deprecated since version ",
}
# The one group that takes part in a match is what a reader sees of it.
_INLINE = re.compile(
    r"""``(.{1,500}?)``(?!`)
    | (?::[\w:+-]{1,40}:)?`(?:([^`<]{1,300}?)\s<[^`]{1,500}>
        |~[^`]{0,200}\.([^`.]{1,100})|[!~.]?([^`]{1,300}))`_{0,2}
    | (?<![\w*])\*\*?([^\s*][^*]{0,300}?)(?<!\s)\*\*?(?![\w*])
    | \ ?\[(?:\#\w*|\d+)\]_() | \\\ () | \\(.) | \ ::$() | (:):$
    | ^:([\w ]{1,40}:)(?=\ ) | (?<=[^\W_])_(?![\w*])()""",
    re.X,
)


def read(text: str) -> Document:
    return _Rst(text).document()


class _Rst(PlainText):
    ends_term = False

    def shown(self, pieces: Pieces) -> Pieces:
        text = "".join([each[0] for each in pieces])
        offsets = [0, *accumulate(len(each[0]) for each in pieces)]
        kept: Pieces = []
        for start, end in _seen(text):
            index = bisect_right(offsets, start) - 1
            while start < end:
                kept.append(part(pieces[index], start - offsets[index], end - offsets[index]))
                index += 1
                start = offsets[index]
        return kept

    def marked(self, at: int) -> int:
        line = self.lines[at]
        if line.text == ".." or line.text.startswith((".. ", "__ ")):
            return self._directive(at)
        above = self.lines[at - 2]
        is_announced = above.text.endswith("::") and above.text[:3] != ".. " and not self.lines[at - 1].text
        if is_announced and line.indent > above.indent:
            end = self._body_end(at, line.indent - 1)
            self.code(at, end)
            return end
        return super().marked(at)

    def _directive(self, at: int) -> int:
        line, found = self.lines[at], _DIRECTIVE.match(self.lines[at].text)
        if footnote := _FOOTNOTE.match(line.text):
            return self._paragraph(at, footnote.end())
        if not found or found[1] in _UNSEEN:  # a comment, a link's target or a substitution
            return self._body_end(at + 1, line.indent)
        name, body = found[1], at + 1
        while (
            self.lines[body].text
            and self.lines[body].indent > line.indent
            and not _OPTION.match(self.lines[body].text)
        ):
            body += 1
        arguments_end = body
        while self.lines[body].text and self.lines[body].indent > line.indent:
            body += 1
        if name in _CODE:
            end = self._body_end(body, line.indent)
            self.code(at + 1 if arguments_end > at + 1 else body, end)
            return end
        if _TERMS.fullmatch(name):
            signatures = [each.piece() for each in self.lines[at + 1 : arguments_end]]
            self.term(
                line.indent,
                [line.piece(found.end()), *(p for each in signatures for p in (before(" ", each), each))],
            )
        elif name not in ("figure", "only", "container", "rst-class") and not name.startswith("auto"):
            label = [before(_VERSIONS[name], line.piece(found.end()))] if name in _VERSIONS else []
            self.builder.add("paragraph", label + self.join(at, arguments_end, found.end()))
        return body

    def _paragraph(self, at: int, skip: int) -> int:
        end = at + 1
        while self.lines[end].text and self.lines[end].indent > self.lines[at].indent:
            end += 1
        self.builder.add("paragraph", self.join(at, end, skip))
        return end

    def _body_end(self, at: int, indent: int) -> int:
        while at < len(self.lines) and (not self.lines[at].text or self.lines[at].indent > indent):
            at += 1
        return at


def _seen(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for markup in _INLINE.finditer(text):
        yield done, markup.start()
        yield markup.span(markup.lastindex or 0)
        done = markup.end()
    yield done, len(text)
