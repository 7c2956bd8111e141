"""Fetch SQuAD or GloVe from its publisher, and check it against a known sum."""

import sys
from pathlib import Path

from ansptr.errors import InputError
from ansptr.progress import log

_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_GLOVE = "https://downloads.cs.stanford.edu/nlp/data"
DOWNLOADS = {
    "squad": (
        _SQUAD,
        {
            "train-v1.1.json": "sha256:3527663986b8295af4f7fcdff1ba1ff3f72d07d61a20f487cb238a6ef92fd955",
            "dev-v1.1.json": "sha256:95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9",
        },
    ),
    "squad2": (
        _SQUAD,
        {
            "train-v2.0.json": "sha256:68dcfbb971bd3e96d5b46c7177b16c1a4e7d4bdef19fb204502738552dede002",
            "dev-v2.0.json": "sha256:80a5225e94905956a6446d296ca1093975c4d3b3260f1d6c8f68bc2ab77182d8",
        },
    ),
    "glove": (_GLOVE, {"glove.6B.zip": "md5:056ea991adb4740ac6bf1b6d9b50408b"}),
    "glove-840b": (_GLOVE, {"glove.840B.300d.zip": "md5:2ffafcc9f9ae46fc8c95f32372976137"}),
}


def download(name: str, to: Path, mirror: str | None = None) -> list[Path]:
    publisher, files = DOWNLOADS[name]
    base = (mirror or publisher).rstrip("/")
    return [_fetch(f"{base}/{file}", to / file, checksum) for file, checksum in files.items()]


def _fetch(url: str, target: Path, checksum: str) -> Path:
    """`target` appears only once it is whole and right. One that is there already is kept."""
    import pooch

    if target.exists():
        algorithm, _, expected = checksum.partition(":")
        if pooch.file_hash(str(target), algorithm) != expected:
            raise InputError(f"{target}: exists and differs from the published file; move it first")
        return target
    log.info("Downloading %s", url)
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, checksum, target.name, target.parent, progressbar=sys.stderr.isatty())
    except ValueError as error:
        raise InputError(f"{url}: not saved: {str(error).split('. ')[0]}") from None
    except OSError as error:
        raise InputError(f"{url}: could not be downloaded: {error}") from None
    return target
