"""Text, Markdown, reStructuredText and HTML as blocks, and what all file types share."""

import gzip
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansptr.documents.extract import extract, extract_text, is_supported, locate
from ansptr.errors import InputError

FILES = Path(__file__).with_name("documents")
OTTER = "Model: Otter; Price: $1,250; Weight: 17 kg; Warranty: 3 years; Range: 65 km"


def texts(source, kind):
    return [block.text for block in extract_text(source, kind).blocks]


def outline(source, kind):
    return [(" > ".join(block.headings), block.text) for block in extract_text(source, kind).blocks]


def find(document, words):
    block = next(block for block in document.blocks if words in block.text)
    start = block.text.index(words)
    return block, block.locate(start, start + len(words))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cp1252.txt", "The café’s yearly fee is £45 – payable"),
        ("utf16.txt", "The café’s yearly fee is £45 – payable"),
        ("undeclared-1252.html", "The café’s yearly fee is £45 – payable"),
        ("declared-latin1.html", "The café’s yearly fee is £45 – payable"),
        ("owner-password.pdf", "guaranteed for three years"),
        ("guarantee.docx", "guaranteed for three years"),
        ("hyphenated.pdf", "The thermostat must be replaced every six years by a qualified electrician."),
        ("soft-hyphen.html", "The thermostat must be replaced every six years."),
        ("across-pages.pdf", "returned to the hirer within fourteen days, unless"),
        ("two-columns.pdf", "The south bridge was paid for by a local brewery and opened in 1931."),
        ("form.pdf", "Return date: 12 June 2024"),
        ("table.md", OTTER),
        ("table.html", OTTER),
        ("table.pdf", OTTER),
        (
            "markup.md",
            "by the Riverside Trust. It was first released in March 2019 under the Apache licence.",
        ),
    ],
)
def test_a_file_reads_as_a_person_sees_it(name, words):
    assert any(words in block.text for block in extract(FILES / name).blocks)


def test_a_block_has_its_path_of_headings():
    document = extract(FILES / "headings.md")
    assert document.title == "Bicycles"
    assert find(document, "three years")[0].headings == ("Bicycles", "Otter", "Battery")
    assert find(extract(FILES / "faq.md"), "tracking link")[0].headings[-1] == "Where is my parcel?"


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("txt", "Iron is cheap.\n\nCauses of rust:\n1. salt water\n2. scratched\n   paint\n\nOil helps."),
        ("txt", "Iron is cheap.\r\rCauses of rust:\r\r• salt water\r\r• scratched paint\r\rOil helps."),
        ("rst", "Iron is cheap.\n\nCauses of *rust*:\n\n* salt water\n* scratched paint\n\nOil helps."),
        ("md", "Iron is cheap.\n\nCauses of rust:\n- salt water\n  - scratched paint\n\nOil helps."),
        ("html", "<p>Iron is cheap.<p>Causes of rust:<ol><li>salt water<li>scratched paint</ol>Oil helps."),
    ],
)
def test_a_list_and_its_introduction_belong_together(kind, source):
    blocks = extract_text(source, kind).blocks
    assert [(block.kind, block.text, block.group) for block in blocks] == [
        ("paragraph", "Iron is cheap.", 0),
        ("paragraph", "Causes of rust:", 1),
        ("item", "salt water", 1),
        ("item", "scratched paint", 1),
        ("paragraph", "Oil helps.", 0),
    ]


def test_steps_go_on_after_the_code_between_them():
    blocks = extract_text("1. Run it:\n\n```\nmake\n```\n\n2. Wait.\n", "md").blocks
    assert [(b.kind, b.marker, b.group) for b in blocks] == [
        ("item", "1.", 1),
        ("code", "", 1),
        ("item", "2.", 1),
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("kind", "source"),
    [
        (
            "md",
            "---\ntitle: Café\n---\n# 🚲\n\nA **déjà** &amp; [vu](u) `x\ny` fee\nis \\£45 <b>a\nyear</b>.",
        ),
        (
            "md",
            "<table>\n<tr><th>É</th><th>Fee</th></tr>\n<tr><td>&lt;</td>\n<td>£45 a year</td></tr></table>",
        ),
        ("md", "> ```\n> é\n> fee = £45  # a year\n> ```"),
        ("rst", "Café\n====\n\nA **déjà** `vu <u>`_ fee\nis ``£45`` a :term:`year`."),
        ("txt", "CAFÉ\n\n\tThe   ye\xadarly fee\n  is £45 a\n  year."),
    ],
)
def test_offsets_and_lines_count_in_the_file(kind, source, newline):
    source = source.replace("\n", newline)
    for words in ("£45", "ear"):
        location = find(extract_text(source, kind), words)[1]
        assert source[location.start : location.end].replace("\xad", "") == words
        assert location.line == source.count(newline, 0, location.start) + 1


def test_a_span_over_markup_covers_it_and_a_place_can_be_stored():
    source = "Made by [the *Trust*](https://example.org) &amp; us."
    (block,) = extract_text(source, "md").blocks
    start, end, line, page = locate(block.text, json.loads(json.dumps(block.place)), 8, 19)
    assert block.text[8:19] == "the Trust &"
    assert (source[start:end], line, page) == ("the *Trust*](https://example.org) &amp;", 1, None)


def test_html_counts_in_the_extracted_text_and_gives_the_source_line():
    document = extract_text("<h1>A</h1>\n<p>One.</p><!--\n--><p\nid=b>The\n<b>fee\n</b>\nis £45.</p>", "html")
    location = find(document, "£45")[1]
    assert "\n\n".join(block.text for block in document.blocks)[location.start : location.end] == "£45"
    assert location.line == 7


@pytest.mark.parametrize(
    "unseen",
    [
        "<div hidden><p>x</p></div>",
        '<p style="DISPLAY: none">x</p>',
        "<nav>x</nav><div role=navigation>x</div><div class='a toc'>x</div>",
        "<script>x</script><!-- x --><del>x</del>",
        "<style>.old{display:none}</style><p class=old>x</p>",
        "<ul><li><a href=/>Home</a><li><a href=prices.html>Prices</a></ul>",
    ],
)
def test_hidden_elements_and_navigation_are_not_text(unseen):
    assert texts(f"{unseen}<p>Seen.</p>", "html") == ["Seen."]


def test_a_heading_that_links_back_to_the_contents_is_still_a_heading():
    page = '<h2><a class="toc-backref" href="#id1" role="doc-backlink">Why tabs?</a></h2><p>Habit.</p>'
    assert extract_text(page, "html").blocks[-1].headings == ("Why tabs?",)


def test_what_can_be_shown_is_text():
    style = "<style>.a{display:none} .open .a{display:block} @media print{.b{display:none}}</style>"
    body = (
        '<p class=a>1</p><p class=b>2</p><p class="hidden md:block">3</p><p>10<sup>3</sup>, 21<sup>st</sup>'
    )
    assert texts(style + body, "html") == ["1", "2", "3", "10^3, 21st"]
    assert texts("We sell:\n\n- [Saws](saws.md)\n- [Nails](#nails)", "md") == ["We sell:", "Saws", "Nails"]


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("md", "## Contents\n\n- [Saws](#saws)\n- [Nails](#nails)\n\n"),
        ("md", "**Topics**\n+ [Saws](saws.md)\n+ [Nails](nails.md)\n\n"),
        ("txt", "Contents\n\n1.1 Saws ..... 1\n1.2 Nails ..... 2\n1.3 Glue ..... 2\n\n"),
        ("rst", ".. toctree::\n   :maxdepth: 2\n\n   saws\n\n.. _saws:\n\n"),
    ],
)
def test_a_table_of_contents_is_not_text(kind, source):
    body = "".join(
        f"1.{n} {name}\n-----\n\nOn it.\n\n" for n, name in enumerate(["Saws", "Nails", "Glue"], 1)
    )
    assert texts(source + body, kind) == ["On it."] * 3


def test_front_matter_and_template_tags_are_not_text():
    source = (
        '---\ntitle: "Fees"\ndraft: no\n---\nimport Tabs from "./tabs";\n\n## Cost {#cost}\n\n'
        '<Tabs items={["a"]}>\n{% if x %}It is **£4**{% endif %} on {{term("Mondays")}}.'
        "![logo](a.png)\n</Tabs>\n\n"
        "Type `{{ name }}` or <name> for a List<String>. ~~£5~~\n\n```\n{% raw %}\n```\n"
    )
    assert extract_text(source, "md").title == "Fees"
    assert outline(source, "md") == [
        ("Cost", "It is £4 on Mondays."),
        ("Cost", "Type {{ name }} or <name> for a List<String>."),
        ("Cost", "{% raw %}"),
    ]


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("html", "<h2>Options</h2><dl><dt>-q<dt>--quiet<dd><p>Say less.</dl><p>That is all."),
        ("md", "## Options\n\n-q, \\--quiet\n: Say less.\n\nThat is all."),
        ("txt", "Options\n-------\n-q::\n--quiet::\n\tSay less.\n\nThat is all."),
        ("txt", "Options\n=======\n   -q, --quiet\n       Say less.\n\n   That is all."),
        ("rst", "Options\n-------\n\n.. option:: -q, --quiet\n   :noindex:\n\n   Say less.\n\nThat is all."),
    ],
)
def test_a_term_heads_its_description(kind, source):
    assert outline(source, kind) == [
        ("Options > -q, --quiet", "-q, --quiet"),
        ("Options > -q, --quiet", "Say less."),
        ("Options", "That is all."),
    ]


def test_a_heading_is_text_if_nothing_else_would_hold_its_facts():
    assert texts("# Shop\n## Closed on Mondays\n## 1.2 (May 2021)\nFaster.", "md") == [
        "Closed on Mondays",
        "1.2 (May 2021)",
        "Faster.",
    ]


def test_plain_text_has_headings_and_paragraphs_by_its_shape():
    source = (
        "HALL RULES\n\nFrom: Ann\nTo: Bo\n\n2.1 Keys\n\nThe keys of the side door are kept by the warden,\n"
        "Mr Shaw, who lives next door.\n\nCan I bring a dog?\nYes, on a lead.\n"
    )
    assert outline(source, "txt") == [
        ("HALL RULES", "From: Ann"),
        ("HALL RULES", "To: Bo"),
        ("2.1 Keys", "The keys of the side door are kept by the warden, Mr Shaw, who lives next door."),
        ("2.1 Keys > Can I bring a dog?", "Yes, on a lead."),
    ]


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("txt", "Model   Price  Range\nOtter   $9     65 km"),
        ("txt", "| Model | Price | Range |\n|---|---|---|\n| Otter | $9 | 65 km |"),
        (
            "rst",
            "===== ===== =====\nModel Price Range\n===== ===== =====\n"
            "Otter $9    65\n            km\n===== ===== =====",
        ),
        ("html", "<table><tr><td>Model<td>Price<td>Range<tr><td>Otter<td><p>$9<td>65<br>km</table>"),
        ("md", "<table><tr><th>Model<th>Price<th>Range<tr><td>Otter<td>$9<td>65 km</table>"),
        ("csv", "Model;Price;Range\n\nOtter;$9;65 km\n;;\n"),
        ("tsv", "Model\tPrice\tRange\nOtter\t$9\t65 km\n"),
    ],
)
def test_a_row_names_its_columns(kind, source):
    assert texts(source, kind) == ["Model: Otter; Price: $9; Range: 65 km"]


def test_text_copied_from_a_scan_or_a_terminal():
    source = "Hall Rules\n\nThe ﬁrst of the two keys of the side door is kept in the\n\n"
    document = extract_text(source + "small back \x1b[1mofﬁce\x1b[0m.\n\nRing.", "txt")
    assert document.title == "Hall Rules"
    assert (
        document.blocks[0].text
        == "The first of the two keys of the side door is kept in the small back office."
    )


def test_names_over_groups_of_columns_are_not_the_header():
    assert texts("Item,Cost,\nModel,New,Used\nOtter,9,5\n", "csv")[-1] == "Model: Otter; New: 9; Used: 5"


def test_a_question_heads_its_answer_and_is_kept_if_it_has_none():
    source = "# Help\n\n**Can I pay by card?**\n\nYes.\n\nAny more questions?"
    assert outline(source, "md") == [("Help > Can I pay by card?", "Yes."), ("Help", "Any more questions?")]


def test_a_table_of_numbered_steps_is_a_list():
    blocks = extract_text("<table><tr><td>1<td>Open it.<tr><td>2<td>Shut it.</table>", "html").blocks
    assert [(block.marker, block.text) for block in blocks] == [("1.", "Open it."), ("2.", "Shut it.")]


def test_merged_cells_name_and_fill_every_place_that_they_cover():
    source = (
        "<table><tr><th rowspan=2>Model<th colspan=2>Price<tr><th>new<th>used"
        "<tr><th rowspan=2>Otter<td>9<td>5<tr><td>8<td></table>"
    )
    assert texts(source, "html") == [
        "Model: Otter; Price new: 9; Price used: 5",
        "Model: Otter; Price new: 8",
    ]


def test_tables_of_names_and_values_and_of_layout_have_no_header():
    assert texts("<table><tr><th>Born<td>1820<tr><th>Died<td>1890</table>", "html") == [
        "Born: 1820",
        "Died: 1890",
    ]
    assert outline("<table><tr><td><h2>Fees</h2>£4<tr><td>£5</table>", "html") == [
        ("Fees", "£4"),
        ("Fees", "£5"),
    ]


def test_a_title_above_a_csv_header_is_kept_and_lines_are_rows():
    document = extract_text('Prices, 2024\n\nModel;Price;Note\nOtter;1,5;"a\nb"\nHeron;2,5;\n', "csv")
    assert [(block.text, block.locate(0, 1).line) for block in document.blocks] == [
        ("Prices, 2024", 1),
        ("Model: Otter; Price: 1,5; Note: a b", 4),
        ("Model: Heron; Price: 2,5", 5),
    ]


def test_names_tell_documents_from_other_files():
    documents = ["README", "README.Debian", "changelog.gz", "A.PDF", "a.md.gz", "GPL-2.0", "license.PDF"]
    others = ["logo.png", "news.py", "a.tar.gz", "a.zip", "~$report.docx", "libc.so.6"]
    assert [name for name in documents + others if is_supported(Path(name))] == documents


def test_gzipped_files_are_read_and_bombs_are_refused(tmp_path):
    (tmp_path / "a.pdf.gz").write_bytes(gzip.compress((FILES / "table.pdf").read_bytes()))
    assert extract(tmp_path / "a.pdf.gz").blocks[1].text == OTTER
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(b"a\n" * 500_000) * 5000)
    with pytest.raises(InputError, match="unpacks to over"):
        extract(tmp_path / "b.txt.gz")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n", "has no text"),
        ("a.gz", gzip.compress(gzip.compress(b"a")), "is gzipped twice"),
        ("a.html", b"", "has no text"),
        ("program", bytes(range(256)), "is not text"),
        ("a.pdf", b"%PDF-1.4 and no more", "is not a PDF, or is damaged"),
        ("a.docx", b"PK\x03\x04", "is not a .docx file"),
        ("a.pptx", b"\xd0\xcf\x11\xe0", "has a password"),
        ("a.epub", (FILES / "guarantee.docx").read_bytes(), "is not a .epub file"),
        ("a.html", b"<div>" * 5000 + b"a", "nested too deeply"),
    ],
    ids=range(9),
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=re.escape(cause)):
        extract(tmp_path / name)


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        extract(tmp_path / "pipe")


SCRAPS = [
    "<div>",
    "</div>",
    "<ul>",
    "</ul>",
    "<li>",
    "<table>",
    "</table>",
    "<tr>",
    "<td>",
    "</td>",
    "<dl>",
    "</dl>",
    "<dt>",
    "<dd>",
    "<h1>",
    "<pre>",
    "<br>",
    "<sup>",
    "</sup>",
    "<a href=#a>",
    "</a>",
    "<summary>",
    "<details>",
    "</details>",
    "<nav>",
    "<!--",
    "-->",
    "&amp;",
    "{{",
    "}}",
    "[a](#b)",
    "**",
    "`",
    "```",
    "::",
    "|",
    "---",
    "===",
    "+",
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "    ",
    "\t",
    "- ",
    "1. ",
    "# ",
    "> ",
    ": ",
    ".. ",
    ".. note:: ",
    "== ==",
    "word",
    "Word",
    "Contents",
    "é",
    "🚲",
    "1",
    "2020",
    ",",
    "'",
    "\\",
    "\xad",
    "\x00",
    "�",
    "\x0c",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join))
def test_any_text_gives_tidy_blocks_that_lie_inside_it(source):
    for kind in ("txt", "md", "rst", "html"):
        for block in extract_text(source, kind).blocks:
            assert block.text.strip()
            assert block.kind == "code" or block.text == " ".join(block.text.split())
            start, end, line, _ = block.locate(0, len(block.text))
            assert 0 <= start <= end <= (end if kind == "html" else len(source))
            assert line >= 1


@pytest.mark.parametrize(
    "unit", ["<div>", "<li><a href=x>a</a>", "> - ", "{{<Ab {", "a::\n ", "----\na\n", "[`*a"]
)
def test_endless_nesting_takes_no_time(unit):
    began = time.process_time()
    for kind in ("txt", "md", "rst"):
        extract_text(unit * (50_000 // len(unit)), kind)
    assert time.process_time() - began < 5


def test_a_library_is_loaded_only_for_its_own_type():
    program = "import sys, ansptr.documents.extract as e; e.extract_text('a', 'md'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not {"pypdfium2", "docx", "pptx", "openpyxl", "lxml"} & set(loaded.split())
