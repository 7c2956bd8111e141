"""Stage folders: written whole or not at all, and described by a manifest."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ansptr.errors import InputError
from ansptr.store.files import Json, read_json, write_json
from ansptr.store.outputs import only_writer

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
MADE_BY = {"tokens": "preprocess", "tensors": "midprocess", "model": "train", "bundle": "bundle"}


def kind_of(path: Path) -> str | None:
    """Which of our folders this is, if any."""
    manifest = read_json(path / MANIFEST) if (path / MANIFEST).is_file() else None
    return manifest.get("ansptr") if isinstance(manifest, dict) else None


def task_of(manifest: Json) -> str:
    """`span` or `choice`. Format 1 knew only the first."""
    return str(manifest.get("task", "span"))


def open_folder(path: Path, kind: str) -> Json:
    """Return the manifest of a whole folder of this kind, or say what is wrong with it."""
    wanted = f"a {kind} folder, as written by {MADE_BY[kind]}"
    if not path.exists():
        raise InputError(f"{path}: not found; expected {wanted}")
    found = kind_of(path)
    if found != kind:
        what = f"is a {found} folder" if found else f"has no {MANIFEST} of ours"
        if (path / "config.json").is_file():
            what = "is a Hugging Face checkpoint, which `ansptr import` converts"
        raise InputError(f"{path}: {what if path.is_dir() else 'is a file'}; expected {wanted}")
    manifest: Json = read_json(path / MANIFEST)
    if manifest["format"] > FORMAT_VERSION:
        raise InputError(f"{path}: format {manifest['format']} needs a newer ansptr")
    for name, size in manifest["files"].items():
        file = path / name
        if not file.is_file() or file.stat().st_size != size:
            cause = "cut off or changed" if file.is_file() else "missing"
            raise InputError(f"{file}: {cause}; copy it again, or rerun {MADE_BY[kind]}")
    return manifest


def check_replaceable(path: Path, kind: str) -> None:
    """Only an earlier output of the same stage, with nothing added to it, may be replaced."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if kind_of(path) != kind:
        raise InputError(f"{path}: exists and is not a {kind} folder; name another output")
    added = _file_sizes(path).keys() - read_json(path / MANIFEST)["files"].keys()
    if added:
        raise InputError(f"{path / min(added)}: would be lost by replacing {path}; move it first")


@contextmanager
def new_folder(path: Path, kind: str, manifest: Json) -> Iterator[Path]:
    """Yield a draft that becomes `path` on success. The caller may add to `manifest` meanwhile."""
    check_replaceable(path, kind)
    path = path.resolve()
    scratch = path.with_name(f".{path.name}.draft")
    draft, old = scratch / "new", scratch / "old"
    with only_writer(path, "writing"):
        shutil.rmtree(scratch, ignore_errors=True)  # what a killed run left
        try:
            draft.mkdir(parents=True)
            yield draft
            header = {"ansptr": kind, "format": FORMAT_VERSION}
            sizes = _file_sizes(draft)
            write_json(draft / MANIFEST, header | manifest | {"files": sizes}, indent=1)
            for name in (*sizes, MANIFEST):  # the machine may be taken away a moment later
                with (draft / name).open("rb+") as file:
                    os.fsync(file.fileno())
            if path.exists():
                path.rename(old)
            draft.rename(path)
        finally:
            if not path.exists() and old.exists():
                old.rename(path)
            shutil.rmtree(scratch, ignore_errors=True)


def copy_folder(source: Path, target: Path) -> None:
    """Without its permissions, as the original may be a read-only install."""
    for name in (*_file_sizes(source), *([MANIFEST] if kind_of(source) else [])):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def _file_sizes(folder: Path) -> dict[str, int]:
    # Python and file managers drop their own files into any folder.
    files = (f for f in sorted(folder.rglob("*")) if f.is_file() and f != folder / MANIFEST)
    kept = (f for f in files if f.suffix != ".pyc" and f.name != ".DS_Store")
    return {f.relative_to(folder).as_posix(): f.stat().st_size for f in kept}
