"""What site builders add to Markdown: front matter, and the tags of MDX, Liquid, Hugo and their like."""

import re

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\r?\n(?=\s*(?:#|[\w\"'. -]+[:=]))(.*?)\n(?:\1|\.\.\.)[ \t]*\r?$", re.S | re.M
)
_TITLE = re.compile(r"^title\s*[:=]\s*(?:[>|]-?\s+)?(['\"]?)(.*)\1", re.M | re.I)
_SIGN = re.compile(r"\{[{%/#:]|<[A-Z]|:::|\[!|!!! |\?\?\? |\[TOC|\nimport |\nexport ")
# Every repeat is bounded, so that text full of unclosed tags takes linear time.
_TAG = re.compile(
    r"""(?P<code>(?P<fence>```+|~~~+)(?s:.*?)(?:(?P=fence)|\Z)|`[^`\n]{1,500}`)
    | \{%-?\ ?comment\ ?-?%\}(?s:.*?)(?:\{%-?\ ?endcomment\ ?-?%\}|\Z)
    | \{\{\ ?\w+\((?:"[^"\n]{1,200}",\ ?)??"(?P<label>[^"\n]{1,200})"[^{}"\n]{0,50}\)\ ?\}\}
    | \{\{[^{}]{1,1000}\}\} | \{%[^{}]{1,1000}%\} | \{/\*[^{}]{0,1000}\*/\} | \{[:\#][^{}\n]{1,200}\}
    | </?(?P<component>[A-Z][a-z][\w.]{0,50})
      (?P<rest>(?:\s(?:[^<>{}]|\{[^{}]{0,500}\}|\{\{[^{}]{0,500}\}\}){0,500}+)?/?)>
    | ^(?:import\ [^\n]{0,200}['"];?|\[TOC\])\r?$
    | ^export\ (?:const|default|function)\ [^\n]*(?:\n[^\r\n][^\n]*)*+
    | ^[ ]{0,12}:::+[ ]?[\w{}-]*(?:\[(?P<title>[^\]\n]{1,200})\])?
    | \[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]
    | ^(?P<admonition>(?:!!!|\?\?\?)\ \w+)""",
    re.X | re.M,
)
_CLOSING = re.compile(r"</([\w.-]+)")
_NOTHING = "\x7f"  # takes no room, and is no white space, which Markdown would read as an indent


def closed_tags(text: str) -> set[str]:
    return set(_CLOSING.findall(text))


def without_templates(text: str) -> tuple[str, str]:
    """The title that the front matter gives, and the text with the rest blanked out, so that offsets hold."""
    title = ""
    if front := _FRONT_MATTER.match(text):
        found = _TITLE.search(front[2])
        title = found[2].strip() if found else ""
        text = _blank(front[0], " ") + text[front.end() :]
    if not _SIGN.search(text) and not text.startswith("import "):
        return title, text
    closed = closed_tags(text)

    def blank(tag: re.Match[str]) -> str:
        is_placeholder = tag["component"] and tag["component"] not in closed and not tag["rest"].endswith("/")
        if tag["code"] or is_placeholder:  # such as List<String>
            return tag[0]
        if tag["admonition"]:  # what is indented under a list item is not code
            return "-   " + _blank(tag[0][4:])
        if tag.lastgroup in ("label", "title"):
            start, end = tag.span(tag.lastgroup)
            return _blank(text[tag.start() : start]) + text[start:end] + _blank(text[end : tag.end()])
        return _blank(tag[0])

    return title, _TAG.sub(blank, text)


def _blank(text: str, filler: str = _NOTHING) -> str:
    return re.sub(r"[^\r\n]", filler, text)
