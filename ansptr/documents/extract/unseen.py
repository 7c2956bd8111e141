"""Which elements of a page are not its text: hidden ones, struck-out ones and navigation."""

import re
from collections.abc import Mapping

from ansptr.documents.extract.builder import set_of

_TAGS = set_of("head title script style template noscript svg nav select iframe del s strike rt")
_ROLES = set_of("navigation menu menubar search doc-toc doc-index doc-noteref")
# The class names and ids that site builders and CSS frameworks give to such elements.
_NAMES = set_of(
    "nav navbar navigation navheader navfooter breadcrumb breadcrumbs pagination skip-link toc "
    "toctree-wrapper table-of-contents list-of-tables list-of-figures indextable headerlink hash-link "
    "backrefs footnote-back footnote-backref data-footnote-backref "
    "footnote-reference link-target mw-editsection linenos sr-only visually-hidden screen-reader-text"
)
_UNLESS_SHOWN = re.compile(r"(?:^|\s)(?:hidden|d-none)(?:\s|$)")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_HIDES = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_NAME = re.compile(r"[.#][\w-]+")


def is_unseen(tag: str, attributes: Mapping[str, str], hidden_names: frozenset[str]) -> bool:
    if tag in _TAGS:
        return True
    if not attributes or tag in ("html", "body", "main"):  # a script shows these once the page has loaded
        return False
    classes, name = attributes.get("class", ""), attributes.get("id", "")
    if attributes.get("hidden", "until-found") != "until-found" or attributes.get("role") in _ROLES:
        return True
    if "style" in attributes and _HIDES.search(attributes["style"]):
        return True
    if name and (
        f"#{name}" in hidden_names or (tag in ("div", "ul") and not classes and name.lower() in _NAMES)
    ):
        return True
    return bool(classes) and (
        any(each in _NAMES or f".{each}" in hidden_names for each in classes.split())
        or bool(_UNLESS_SHOWN.search(classes) and not _SHOWN_WHEN_WIDE.search(classes))
    )


def hidden_by(css: str) -> frozenset[str]:
    """The ".class" and "#id" names that a style sheet always hides: no other rule can show them."""
    hidden: set[str] = set()
    shown: set[str] = set()
    depth, selectors = 0, ""
    parts = re.split(r"([{}])", re.sub(r"/\*.*?(?:\*/|\Z)", "", css, flags=re.S))
    for text, brace in zip(parts[::2], parts[1::2], strict=False):
        if brace == "{":
            depth, selectors = depth + 1, text
            continue
        depth -= 1
        if _HIDES.search(text):
            hidden.update(each.strip() for each in selectors.split(",") if not depth)
        elif "display" in text or "visibility" in text:
            shown.update(_NAME.findall(selectors))
        selectors = ""
    return frozenset(hidden - shown)
