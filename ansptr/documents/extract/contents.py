"""A table of contents that is typed out, known by its lines being the document's own headings."""

import re
from itertools import groupby

from ansptr.documents.extract.document import Block

_CONTENTS = re.compile(
    r"(?:(?:table of |short )?contents|toc|(?:[\w ]{1,25} )?index|list of (?:tables|figures)):?", re.I
)
_NUMBER = re.compile(r"(?:[A-Z]|\d+)(?:\.\d+)*\.? ")
_PAGE = re.compile(r"[ .]+\d{1,4}$")
_LEAST_ENTRIES = 3
_LONGEST_ENTRY = 150


def is_contents(heading: str) -> bool:
    return _CONTENTS.fullmatch(heading) is not None and (" " not in heading or not heading.islower())


def without_contents(blocks: list[Block]) -> list[Block]:
    """A list of the headings stays unless it is called the contents or gives section numbers or pages."""
    titles = {_title(heading) for path in {block.headings for block in blocks} for heading in path}

    def is_entry(block: Block) -> bool:
        if len(block.text) > _LONGEST_ENTRY or block.kind in ("code", "answer"):
            return False
        return _title(block.text) in titles or _title(_PAGE.sub("", block.text)) in titles

    kept: list[Block] = []
    for are_entries, group in groupby(blocks, is_entry):
        run = list(group)
        if are_entries and len(run) >= _LEAST_ENTRIES:
            is_named = bool(kept) and is_contents(kept[-1].text)
            numbered = sum(
                bool(_NUMBER.match(block.text) or _title(block.text) not in titles) for block in run
            )
            if is_named or is_contents("".join(run[0].headings[-1:])) or 2 * numbered > len(run):
                del kept[len(kept) - is_named :]
                continue
        kept += run
    return kept


def _title(text: str) -> str:
    number = _NUMBER.match(text)
    return text[number.end() if number else 0 :].lower()
