"""Word, PowerPoint, Excel and e-books."""

from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml

from ansptr.documents.extract import extract
from ansptr.errors import InputError

ROWS = [("Model", "Price", "Range"), ("Otter", "$9", "65 km")]
OTTER = "Model: Otter; Price: $9; Range: 65 km"


def saved(file, path):
    file.save(path)
    return extract(path)


def fill(table):
    for row, values in zip(table.rows, ROWS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value


def test_word(tmp_path):
    file = docx.Document()
    file.add_heading("Bicycles", 0)
    file.add_heading("Care", 1)
    file.add_paragraph("Do this:")
    file.add_paragraph("Wash it", "List Number")
    file.add_paragraph("Oil it", "List Number")
    file.add_paragraph().add_run("Prices").bold = True
    fill(file.add_table(2, 3))
    file.sections[0].footer.paragraphs[0].text = "Call 555 0100"
    file.sections[0].header.paragraphs[0].text = "Page 1 of 2"
    document = saved(file, tmp_path / "a.docx")
    assert document.title == "Bicycles"
    assert [(block.headings[1:], block.marker, block.text, block.group) for block in document.blocks] == [
        (("Care",), "", "Do this:", 1),
        (("Care",), "1.", "Wash it", 1),
        (("Care",), "2.", "Oil it", 1),
        (("Care", "Prices"), "", OTTER, 2),
        ((), "", "Call 555 0100", 0),
    ]
    assert document.blocks[1].locate(0, 4) == (10, 14, None, None)


def test_word_with_tracked_changes_and_hidden_text(tmp_path):
    file = docx.Document()
    paragraph = file.add_paragraph("It costs ")
    paragraph.add_run("(we pay 2) ").font.hidden = True
    for change in ("<w:del {}><w:r><w:t>4</w:t></w:r></w:del>", "<w:ins {}><w:r><w:t>7</w:t></w:r></w:ins>"):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    assert [block.text for block in saved(file, tmp_path / "a.docx").blocks] == ["It costs 7"]


def test_slides(tmp_path):
    file = pptx.Presentation()
    for title, body in [("Plans", "Grow\nHire"), ("Old plans", "Shrink"), ("Prices", "")]:
        slide = file.slides.add_slide(file.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    file.slides[1].element.set("show", "0")
    fill(slide.shapes.add_table(2, 3, 0, 0, 900, 900).table)
    slide.notes_slide.notes_text_frame.text = "Tax is extra."
    blocks = saved(file, tmp_path / "a.pptx").blocks
    assert [(block.headings, block.kind, block.text, block.locate(0, 1).page) for block in blocks] == [
        (("Plans",), "item", "Grow", 1),
        (("Plans",), "item", "Hire", 1),
        (("Prices",), "row", OTTER, 3),
        (("Prices",), "paragraph", "Tax is extra.", 3),
    ]


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Stock")
    for row in [["Spring list"], [], ["Model", "Tax", "Due"], ["Otter", 0.2, date(2024, 6, 12)]]:
        sheet.append(row)
    sheet["B4"].number_format = "0%"
    blocks = saved(book, tmp_path / "a.xlsx").blocks
    assert [(block.headings, block.text, block.locate(0, 1).line) for block in blocks] == [
        (("Stock",), "Spring list", 1),
        (("Stock",), "Model: Otter; Tax: 20%; Due: 2024-06-12", 4),
    ]


def test_ebook_in_the_order_of_its_spine(tmp_path):
    with ZipFile(tmp_path / "a.epub", "w") as book:
        book.writestr("META-INF/container.xml", '<container><rootfile full-path="b/book.opf"/></container>')
        book.writestr(
            "b/book.opf",
            '<package><title>Mills</title><item id="a" href="a%20b.xhtml"/><item id="z" href="z.xhtml"/>'
            '<itemref idref="z"/><itemref idref="a"/></package>',
        )
        book.writestr(
            "b/a b.xhtml", "<html><head><title/></head><body><h1>Two</h1><p>It closed.</p></body></html>"
        )
        book.writestr("b/z.xhtml", '<?xml version="1.0"?><html><h1>One</h1><p>Café built.</p></html>')
    document = extract(tmp_path / "a.epub")
    assert document.title == "Mills"
    assert [(*block.headings, block.text) for block in document.blocks] == [
        ("One", "Café built."),
        ("Two", "It closed."),
    ]


@pytest.mark.parametrize("extension", ["docx", "pptx", "xlsx", "epub"])
def test_a_zip_bomb_is_refused(tmp_path, extension):
    with ZipFile(tmp_path / f"a.{extension}", "w", ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", bytes(21_000_000))
    with pytest.raises(InputError, match="unpacks to over 20 MB"):
        extract(tmp_path / f"a.{extension}")
