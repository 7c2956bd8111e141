"""The files of a folder."""

import os
from collections.abc import Iterator
from pathlib import Path


def walk_files(folder: Path, skipped: dict[str, str]) -> Iterator[Path]:
    """Ordinary files at any depth and in order of name, but for names that start with a dot.

    What cannot be listed, or is a link out of the folder, goes into `skipped` with the reason.
    """
    root, unread = os.path.realpath(folder), [folder]
    while unread:
        parent, folders = unread.pop(), []
        try:
            entries = sorted((e for e in os.scandir(parent) if e.name[0] != "."), key=lambda e: e.name)
        except OSError as error:
            skipped[str(parent)] = f"cannot be read: {error.strerror}"
            continue
        for entry in entries:
            path = parent / entry.name
            if entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif reason := _reason_to_skip(entry, root):
                skipped[str(path)] = reason
            else:
                yield path
        unread += reversed(folders)


def _reason_to_skip(entry: os.DirEntry[str], root: str) -> str:
    if not entry.is_symlink():
        return "" if entry.is_file() else "is not an ordinary file"
    target = Path(os.path.realpath(entry))
    if not target.is_relative_to(root):
        return "is a link out of the folder; name it to have it read"
    if os.path.isdir(target):  # noqa: PTH112 (Path's raises where there is no permission)
        return "is a link to a folder; name it to have it read"
    return "" if os.path.isfile(target) else "is a broken link"  # noqa: PTH113
