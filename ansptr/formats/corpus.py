"""A corpus's texts, one at a time: lines of plain text, or all that a data set says."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ansptr.errors import InputError
from ansptr.formats.example import Example
from ansptr.formats.glove import is_our_glove
from ansptr.formats.large_files import read_lines
from ansptr.formats.read import read_dataset
from ansptr.formats.records import located
from ansptr.formats.walk import walk_files
from ansptr.progress import log

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst")
_DATA_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".xlsx")
_LARGEST_GUESS = 32_000_000  # bytes; recognising a data set takes the whole file into memory


def corpus_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the folders' text files but for empty ones and vectors that we wrote."""
    files = []
    skipped: dict[str, str] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        found = list(filter(_is_corpus, walk_files(path, skipped))) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: holds no text files ({', '.join(_TEXT_SUFFIXES)})")
        files += found
    for name, reason in skipped.items():
        log.warning("Skipped %s, which %s", name, reason)
    return list({file.resolve(): file for file in files}.values())


def read_texts(files: Iterable[Path], file_format: str | None) -> Iterator[str]:
    seen: set[str] = set()  # many questions share a passage, also between files
    for path in files:
        examples = _examples(path, file_format)
        if not examples:
            with located(str(path)):
                yield from read_lines(path)
        for e in examples:
            answers = (answer.text for answer in e.answers if answer.text not in e.context)
            for text in (e.context, e.question, *e.candidates, *answers):
                if text not in seen:
                    seen.add(text)
                    yield text


def _is_corpus(path: Path) -> bool:
    return _suffix(path) in _TEXT_SUFFIXES and path.stat().st_size > 0 and not is_our_glove(path)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _examples(path: Path, file_format: str | None) -> list[Example]:
    """There are none in plain text. Prose can pass for a table of questions, but not of answered ones."""
    if file_format or _suffix(path) in _DATA_SUFFIXES:
        return read_dataset(path, file_format).examples
    if _suffix(path) in _TEXT_SUFFIXES or not path.is_file() or path.stat().st_size > _LARGEST_GUESS:
        return []
    try:
        examples = read_dataset(path).examples
    except InputError:
        return []
    return examples if all(e.answers or e.impossible for e in examples) else []
