"""PDFs drawn here letter by letter, as that is all that a PDF holds."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pypdfium2
import pytest

from ansptr.documents.extract import extract
from ansptr.errors import InputError

FILES = Path(__file__).with_name("documents")
FULL = "The hall may be hired for weddings, meetings and concerts on any day of the"
PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q "


def text(x, y, words, size=10, font="R"):
    """`y` counts down the page."""
    return f"BT /{font} {size} Tf {x} {800 - y} Td ({words}) Tj ET "


def lines(x, y, *rows):
    return "".join(text(x, y + 12 * index, row) for index, row in enumerate(rows))


@pytest.fixture
def read(tmp_path):
    def read(*pages, catalog="", first_page="", trailer=""):
        """Page n is object 2n."""
        faces = {"R": "Helvetica", "B": "Helvetica-Bold", "C": "Courier"}
        fonts = "".join(
            f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{face}/Encoding/WinAnsiEncoding>>"
            for key, face in faces.items()
        )
        kids = " ".join(f"{2 * n + 2} 0 R" for n in range(len(pages)))
        objects = {
            90: f"<</Type/Catalog/Pages 1 0 R{catalog}>>",
            1: f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        }
        for n, page in enumerate(pages, start=1):
            objects[2 * n] = (
                f"<</Type/Page/Parent 1 0 R/MediaBox[0 0 600 800]/Contents {2 * n + 1} 0 R"
                f"/Resources<</Font<<{fonts}>>>>{first_page * (n == 1)}>>"
            )
            objects[2 * n + 1] = f"<</Length {len(page)}>>stream\n{page}\nendstream"
        body = "".join(f"{number} 0 obj\n{value}\nendobj\n" for number, value in objects.items())
        (tmp_path / "a.pdf").write_bytes(f"%PDF-1.4\n{body}trailer<</Root 90 0 R{trailer}>>".encode("cp1252"))
        return extract(tmp_path / "a.pdf")

    return read


def texts(document):
    return [block.text for block in document.blocks]


def test_a_sentence_across_pages_is_located_on_each():
    block = extract(FILES / "across-pages.pdf").blocks[0]
    pages = [
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(FILES / "across-pages.pdf")
    ]
    for asked, found, number in [("fourteen days", "fourteen days", 2), ("within fourteen", "within", 1)]:
        start, end, line, page = block.locate(block.text.index(asked), block.text.index(asked) + len(asked))
        assert (pages[page - 1][start:end], line, page) == (found, None, number)


def test_a_running_header_is_said_once_and_what_differs_by_page_stays(read):
    pages = [
        text(50, 30, "Policy 77")
        + lines(50, 100, f"Room {room}.", "It is warm.")
        + text(50, 700, f"Total: {total}")
        + text(300, 770, f"Handbook | {number}")
        for number, (room, total) in enumerate(zip("ABC", (45, 12, 30), strict=True), start=7)
    ]
    whole = " ".join(texts(read(*pages)))
    assert (whole.count("Policy 77"), whole.count("Total"), whole.count("Handbook")) == (1, 3, 0)


def test_headings_by_their_type_and_lists_by_their_bullets(read):
    page = text(50, 50, "Bicycles", 24) + text(50, 90, "Otter", 16) + text(50, 115, "Battery", font="B")
    page += lines(50, 130, "It fails for these reasons:", f"• {FULL}") + text(57, 154, "Lent term.")
    page += text(50, 166, "• frost") + text(50, 200, "Heron", 16) + text(50, 220, "It has no battery.")
    document = read(page + text(50, 250, "make all", font="C"))
    assert document.title == "Bicycles"
    assert [(block.headings[1:], block.kind, block.group, block.text) for block in document.blocks] == [
        (("Otter", "Battery"), "paragraph", 1, "It fails for these reasons:"),
        (("Otter", "Battery"), "item", 1, f"{FULL} Lent term."),
        (("Otter", "Battery"), "item", 1, "frost"),
        (("Heron",), "paragraph", 0, "It has no battery."),
        (("Heron",), "code", 0, "make all"),
    ]


def test_headings_from_the_outline(read):
    outline = "/Outlines<</First<</Title(Fees)/Dest[2 0 R/Fit]/First<</Title(Dogs)/Dest[2 0 R/Fit]>>>>>>"
    document = read(
        text(50, 50, "1 Fees") + text(50, 80, "Dogs") + text(50, 110, "They go free."), catalog=outline
    )
    assert [(block.headings, block.text) for block in document.blocks] == [
        (("1 Fees", "Dogs"), "They go free.")
    ]


def test_only_the_hyphens_of_line_ends_are_taken_out(read):
    (whole,) = texts(
        read(lines(50, 50, f"{FULL} ther-", f"mostat {FULL} self-", f"service {FULL} X-", "Ray."))
    )
    assert whole == f"{FULL} thermostat {FULL} self-service {FULL} X-Ray."


def test_an_address_is_whole_across_lines(read):
    for first, second, whole in (
        ("ann@lists.", "example.org today.", "ann@lists.example.org today."),
        ("https://", "example.org/a.", "https://example.org/a."),
        ("https://example.org/", "and no more.", "https://example.org/ and no more."),
    ):
        assert texts(read(lines(50, 50, f"{FULL} {first}", second))) == [f"{FULL} {whole}"]


def test_a_footnote_neither_parts_a_sentence_nor_lengthens_a_number(read):
    mark = "BT /R 10 Tf 50 720 Td (It opened in 1931) Tj /R 6 Tf 4 Ts (2) Tj 0 Ts ET "
    first = mark + lines(50, 110, FULL, FULL) + text(50, 700, "2 So the warden says.", 8)
    assert texts(read(first, text(50, 50, "week."))) == [
        "It opened in 1931^2",
        f"{FULL} {FULL} week.",
        "2 So the warden says.",
    ]


def test_columns_under_a_wide_line(read):
    left = lines(
        50,
        100,
        "The north bridge was built by",
        "the county in the year after",
        "the flood, and is made of the",
    )
    right = lines(250, 95, "red stone of the old abbey.")
    right += lines(250, 125, "The south bridge was paid for", "by a brewery in the town.")
    assert texts(read(text(50, 50, f"{FULL} year.") + left + right))[1:] == [
        "The north bridge was built by the county in the year after the flood, "
        "and is made of the red stone of the old abbey.",
        "The south bridge was paid for by a brewery in the town.",
    ]


def test_a_table_with_wrapped_cells_that_goes_on_overleaf(read):
    first = text(50, 50, "Fault", font="B") + text(250, 50, "Cure", font="B")
    first += lines(50, 70, "The lamp does not light", "when the lid is shut.")
    first += lines(250, 70, "Change the fuse in the", "plug, and try it again.")
    second = "".join(
        text(50, y, a) + text(250, y, b) for y, a, b in [(50, "Leak", "Dry it"), (70, "Hum", "Oil it")]
    )
    assert texts(read(first, second)) == [
        "Fault: The lamp does not light when the lid is shut.; "
        "Cure: Change the fuse in the plug, and try it again.",
        "Fault: Leak; Cure: Dry it",
        "Fault: Hum; Cure: Oil it",
    ]


def test_rules_part_cells_that_nearly_touch(read):
    rules = "".join(f"{x} 765 m {x} 730 l S " for x in (48, 79, 108, 160))
    rows = [(50, "Model", "Price", "Range"), (64, "Heron", "$900", "40 km")]
    cells = "".join(text(50, y, a) + text(81, y, b) + text(110, y, c) for y, a, b, c in rows)
    assert texts(read(rules + cells)) == ["Model: Heron; Price: $900; Range: 40 km"]


def test_contents_are_left_out_but_a_price_list_is_not(read):
    contents = text(50, 50, "Contents", 16) + lines(
        50, 80, "Tea . . . . . 2", "Buns . . . . . 2", "Hours . . . . . 3"
    )
    prices = lines(
        50, 80, "Tea costs, by the pot:", "Green . . . . . 25", "Black . . . . . 30", "Mint . . . . . 20"
    )
    whole = " ".join(texts(read(contents, prices, text(50, 80, "We open at nine."))))
    assert "Buns" not in whole
    assert "Black . . . . . 30" in whole


def test_a_turned_page_is_read_and_a_watermark_is_not(read):
    turned = f"q 0 1 -1 0 800 0 cm {lines(50, 300, FULL, 'year.')} Q "
    assert texts(read(f"{turned} q 0.7 0.7 -0.7 0.7 600 -200 cm {text(0, 200, 'DRAFT', 60)} Q")) == [
        f"{FULL} year."
    ]


def test_a_space_made_by_widening_a_letter(read):
    assert texts(read("BT /R 10 Tf 50 700 Td (the) Tj 2.5 Tc (ya) Tj 0 Tc 25.5 0 Td ( go) Tj ET"))[
        0
    ].startswith("they a")


def test_pages_that_are_only_pictures_are_named(read):
    document = read(text(50, 50, "Hello."), "", PICTURE, PICTURE)
    assert document.notes == ["pages 3, 4 are only pictures (a scan needs OCR first)"]
    with pytest.raises(InputError, match="has no text; pages 1 to 3 are only pictures"):
        read(PICTURE, PICTURE, PICTURE)


def test_a_password_is_named_as_the_cause(read):
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    with pytest.raises(InputError, match="needs a password"):
        read(text(50, 50, "Hello."), trailer=lock)


def test_many_threads_at_once():
    files = sorted(FILES.glob("*.pdf")) * 8
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(extract, files)) == [extract(file) for file in files]
