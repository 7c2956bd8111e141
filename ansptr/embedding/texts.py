"""A corpus's texts, one at a time: lines of plain text, or a data set's passages and questions."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.read import read_dataset

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst")
_DATA_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv")
_LARGEST_GUESS = 32_000_000  # bytes; recognising a data set takes the whole file into memory
_LONGEST_LINE = 1_000_000  # characters; some corpora are a single line


def corpus_files(paths: Iterable[Path], output: Path) -> list[Path]:
    """The files named, and the folders' text files but for hidden ones and an earlier output."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        found = [f for f in _text_files(path) if f.resolve() != output.resolve()] if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: holds no text files ({', '.join(_TEXT_SUFFIXES)})")
        files += found
    return list({file.resolve(): file for file in files}.values())


def read_texts(files: Iterable[Path], file_format: str | None) -> Iterator[str]:
    seen: set[str] = set()  # many questions share a passage, also between files
    for path in files:
        texts = _dataset_texts(path, file_format)
        if texts is None:
            yield from _lines(path)
            continue
        for text in texts:
            if text not in seen:
                seen.add(text)
                yield text


def _text_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in _TEXT_SUFFIXES and path.is_file() and not hidden:
            yield path


def _dataset_texts(path: Path, file_format: str | None) -> Iterator[str] | None:
    """None for plain text."""
    certain = file_format or path.suffix.lower() in _DATA_SUFFIXES
    if not certain and not (path.is_file() and path.stat().st_size <= _LARGEST_GUESS):
        return None
    try:
        examples = read_dataset(path, file_format).examples
    except InputError:
        if certain:
            raise
        return None
    return (text for e in examples for text in (e.context, e.question, *e.candidates))


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig") as file:
        try:
            yield from iter(lambda: file.readline(_LONGEST_LINE), "")
        except UnicodeDecodeError:
            raise InputError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
