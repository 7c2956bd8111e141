"""Stage folders: written whole or not at all, and described by a manifest."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from ansptr.errors import InputError
from ansptr.store.files import read_json, write_json
from ansptr.store.manifests import Manifest
from ansptr.store.outputs import beside, check_not_input, only_writer
from ansptr.store.upgrade import FORMAT_VERSION, upgrade_manifest

MANIFEST = "manifest.json"


def kind_of(path: Path) -> str | None:
    """Which of our folders this is, if any."""
    manifest = read_json(path / MANIFEST) if (path / MANIFEST).is_file() else None
    return manifest.get("ansptr") if isinstance(manifest, dict) else None


def read_manifest[Kind: Manifest](path: Path, kind: type[Kind]) -> Kind:
    wanted = f"a {kind.kind} folder, as written by {kind.made_by}"
    if not path.exists():
        raise InputError(f"{path}: not found; expected {wanted}")
    if (found := kind_of(path)) != kind.kind:
        what = f"is a {found} folder" if found else f"has no {MANIFEST} of ours"
        if (path / "config.json").is_file():
            what = "is a Hugging Face checkpoint, which `ansptr import` converts"
        raise InputError(f"{path}: {what if path.is_dir() else 'is a file'}; expected {wanted}")
    try:
        return msgspec.convert(upgrade_manifest(read_json(path / MANIFEST), path), kind)
    except (msgspec.ValidationError, KeyError, TypeError) as error:
        raise InputError(f"{path / MANIFEST}: damaged ({error})") from None


def open_folder[Kind: Manifest](path: Path, kind: type[Kind]) -> Kind:
    """Return the manifest of a whole folder of this kind, or say what is wrong with it."""
    manifest = read_manifest(path, kind)
    for name, size in manifest.files.items():
        file = path / name
        if not file.is_file() or file.stat().st_size != size:
            cause = "cut off or changed" if file.is_file() else "missing"
            raise InputError(f"{file}: {cause}; copy it again, or rerun {kind.made_by}")
    return manifest


def check_replaceable(path: Path, kind: type[Manifest], inputs: Iterable[Path] = ()) -> None:
    """Only an earlier output of the same stage, with nothing added to it, may be replaced."""
    # Listed, as `exists` and `rglob` would take a folder that may not be read for an empty one.
    if not path.exists() or (path.is_dir() and not (path / MANIFEST in path.iterdir() or _file_sizes(path))):
        return
    if kind_of(path) != kind.kind:
        raise InputError(f"{path}: exists and is not a {kind.kind} folder; name another output")
    check_not_input(path, inputs)
    if added := _file_sizes(path).keys() - read_manifest(path, kind).files.keys():
        raise InputError(f"{path / min(added)}: would be lost by replacing {path}; move it first")


@contextmanager
def new_folder(path: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield a draft that becomes `path` on success. The caller may fill in `manifest` meanwhile."""
    with only_writer(path, "writing"), scratch_beside(path, "draft") as scratch:
        check_replaceable(path, type(manifest))
        path, draft = path.resolve(), scratch / "new"
        draft.mkdir()
        yield draft
        manifest.files = _file_sizes(draft)
        header = {"ansptr": manifest.kind, "format": FORMAT_VERSION}
        write_json(draft / MANIFEST, header | msgspec.to_builtins(manifest), indent=1)
        _sync(draft)
        check_replaceable(path, type(manifest))  # the user may have added a file since
        _install(draft, path, scratch / "old")


@contextmanager
def scratch_beside(path: Path, name: str) -> Iterator[Path]:
    """A hidden folder on the same disk, for the process that holds `path`'s lock."""
    scratch = beside(path, f".{{}}.{name}")
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed run left
    try:
        scratch.mkdir(mode=0o700)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def copy_folder(source: Path, target: Path) -> None:
    """Without its permissions, as the original may be a read-only install."""
    for name in (*([MANIFEST] if kind_of(source) else []), *_file_sizes(source)):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def _install(draft: Path, path: Path, old: Path) -> None:
    try:
        if path.exists():
            shutil.copymode(path, draft)
            path.rename(old)
    except OSError:  # a mount point cannot move. Until it is whole again, its manifest says what is missing
        for name in _file_sizes(path):
            (path / name).unlink()
        copy_folder(draft, path)
        _sync(path)
        return
    try:
        draft.rename(path)
    finally:
        if not path.exists() and old.exists():
            old.rename(path)


def _sync(folder: Path) -> None:
    """The machine may be taken away a moment later."""
    for name in (*_file_sizes(folder), MANIFEST):
        with (folder / name).open("rb+") as file:
            os.fsync(file.fileno())


def _file_sizes(folder: Path) -> dict[str, int]:
    # Python and file managers drop their own files into any folder.
    files = (f for f in sorted(folder.rglob("*")) if f.is_file() and f != folder / MANIFEST)
    kept = (f for f in files if f.suffix != ".pyc" and f.name != ".DS_Store")
    return {f.relative_to(folder).as_posix(): f.stat().st_size for f in kept}
