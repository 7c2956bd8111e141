from datetime import datetime, time, timedelta

import pytest
from openpyxl import Workbook

from ansptr import InputError
from ansptr.formats import plain
from ansptr.formats.read import read_dataset

HEADER = ["Question", "Context", "Answer"]
DAY = datetime(2024, 6, 3, 14, 5)


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def read(tmp_path):
    def save_and_read(book):
        book.save(tmp_path / "book.xlsx")
        examples = read_dataset(tmp_path / "book.xlsx").examples
        return [(e.question, e.context, *(answer.text for answer in e.answers)) for e in examples]

    return save_and_read


def test_every_visible_sheet_of_questions_is_read(read, caplog):
    book = workbook(
        Notes=[["Question", "What the customer asks"]],
        Mill=[
            ["Our questions"],
            [],
            [None, *HEADER],
            [],
            [None, "When?", "Built in 1820.", 1820],
            ["Checked"],
        ],
        Shop=[
            HEADER[::-1],
            [12.5, "It is_x000D_\n12.50.", "Price?"],
            [DAY.date(), "On 3 June 2024.", "Due?"],
        ],
        Old=[HEADER, ["Who?", "Bo.", "Bo"]],
    )
    book["Old"].sheet_state = "hidden"
    assert read(book) == [
        ("When?", "Built in 1820.", "1820"),
        ("Price?", "It is\r\n12.50.", "12.50"),
        ("Due?", "On 3 June 2024.", "3 June 2024"),
    ]
    assert "skipped the sheet 'Notes'" in caplog.text


def test_a_merged_passage_serves_each_of_its_rows(read):
    book = workbook(Sheet=[HEADER, ["Who?", "Bo met Ida.", "Bo"], ["Whom?", None, "Ida"]])
    book["Sheet"].merge_cells("B2:B3")
    assert read(book) == [("Who?", "Bo met Ida.", "Bo"), ("Whom?", "Bo met Ida.", "Ida")]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "TRUE"),
        (12.5, "0.00", "12.50"),
        (2.5, "0", "3"),
        (7, "000", "007"),
        (-0.024, "0.0%", "-2.4%"),
        (1250, '"$"#,##0', "$1,250"),
        (45, "[$£-809]#,##0.00", "£45.00"),
        (-1250, r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_)', "$(1,250.00)"),
        (40, r'0.#\ "km"', "40 km"),
        (12345, "0.00E+00", "1.23E+04"),
        (DAY, "mm-dd-yy", "2024-06-03"),
        (DAY, "dd/mm/yyyy", "03/06/2024"),
        (DAY, r"[$-409]dddd\,\ mmmm\ d\,\ yyyy;@", "Monday, June 3, 2024"),
        (DAY, "d-mmm-yy hh:mm", "3-Jun-24 14:05"),
        (time(14, 5), "h:mm AM/PM", "2:05 PM"),
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    ],
)
def test_a_cell_is_read_as_excel_shows_it(read, value, number_format, shown):
    book = workbook(Sheet=[["Q", "A"], ["What?", value]])
    book["Sheet"]["B2"].number_format = number_format
    assert read(book) == [("What?", "", shown)]


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"Sheet": [["Ask", "Reply"]]}, "no sheet has a header row"),
        ({"train": [HEADER], "test_set": [HEADER]}, "sheets for training and for testing"),
        ({"Quiz": [["Question", "A", "B", "Answer"], ["Sky?", "red", "blue", "C"]]}, "sheet 'Quiz' row 2"),
    ],
)
def test_a_bad_workbook_is_named_with_its_cause(read, sheets, cause):
    with pytest.raises(InputError, match=cause):
        read(workbook(**sheets))


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\x03\x04\0", "is damaged"), (b"\xd0\xcf\x11\xe0", "old .xls")]
)
def test_what_only_starts_like_a_workbook_is_refused(tmp_path, content, cause):
    (tmp_path / "book.xlsx").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_dataset(tmp_path / "book.xlsx")


def test_the_limit_holds_for_the_unpacked_size(read, monkeypatch):
    monkeypatch.setattr(plain, "MAX_FILE_BYTES", 30_000)
    with pytest.raises(InputError, match="over the limit"):
        read(workbook(Sheet=[HEADER, ["Who?", "a" * 30_000, "a"]]))
