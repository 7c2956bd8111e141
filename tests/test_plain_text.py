import gzip
import os
import random

import pytest

from ansptr import InputError
from ansptr.formats import plain
from ansptr.formats.plain import decode
from ansptr.formats.walk import walk_files

TEXT = "René’s fee is £45 – „Spaß“, he says.\r\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "saved",
    [TEXT.encode("cp1252"), TEXT.encode(), *map(f"\ufeff{TEXT}".encode, ["utf-8", "utf-16le", "utf-16be"])],
)
def test_every_encoding_gives_the_same_text(saved, pack):
    assert decode(pack(saved)) == TEXT


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("ISO-8859-1", "cp1252", TEXT),
        ("latin1", "utf-8", TEXT),
        ("utf-16", "cp1252", TEXT),
        ("no-such-charset", "cp1252", TEXT),
        ("iso-8859-2", "iso-8859-2", "Łódź"),
        ("Shift_JIS", "shift_jis", "東京"),
    ],
)
def test_a_page_may_declare_its_encoding(declared, encoding, text):
    page = f'<meta charset="{declared}"><p>{text}'
    assert decode(page.encode(encoding), is_html=True) == page


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (random.Random(0).randbytes(2000), "is not text"),
        (b"PK\x03\x04\x14\0\0\0\x08\0word/document.xml", "is not text"),
        (TEXT.encode("utf-16le"), "is not text"),
        (TEXT.encode("utf-16")[:-1], "is not text"),
        ("東京、大阪。".encode("shift_jis"), "is not text"),
        (TEXT.encode() + b"\xa345", r"mixes UTF-8 with another encoding \(see line 2\)"),
        ("“Café”\n".encode() + b"\xa345", "see line 2"),
        (b"\xef\xbb\xbfcaf\xe9", "see line 1"),
        (gzip.compress(TEXT.encode())[:-9], "cut off"),
    ],
    ids=range(9),
)
def test_what_would_be_garbled_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        decode(content)


def test_an_empty_file_is_empty_text_and_no_warning(caplog):
    assert [decode("".encode(encoding)) for encoding in ("utf-8", "utf-8-sig", "utf-16")] == [""] * 3
    assert not caplog.records


def test_the_limit_holds_for_the_unpacked_size(monkeypatch):
    monkeypatch.setattr(plain, "MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        decode(gzip.compress(b"a" * 1001))


def test_a_walk_is_sorted_and_stays_in_its_folder(tmp_path):
    folder = tmp_path / ".notes"
    for name in ("b.txt", "a.txt", "z/y/deep.txt", "c/d.txt", ".git/config", ".hidden", "../private.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    links = {"inside": "a.txt", "out": "../private.txt", "up": "..", "loop": ".", "self": "self"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe")
    skipped = {}
    found = [str(path.relative_to(folder)) for path in walk_files(folder, skipped)]
    assert found == ["a.txt", "b.txt", "inside", "c/d.txt", "z/y/deep.txt"]
    assert list(skipped) == [str(folder / name) for name in ("loop", "out", "pipe", "self", "up")]
