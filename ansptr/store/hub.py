"""Hugging Face checkpoints: a folder, a name, or NAME@REVISION with a branch, a tag or a commit."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ansptr.errors import InputError
from ansptr.progress import log

WEIGHTS = "model.safetensors"

# The checkpoints that ansptr itself names. A later upload must not change its answers.
PINNED = {
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
_FILE_SUFFIXES = (".txt", ".zip", ".vec", ".gz", ".bin", ".json", ".safetensors")
_PATIENCE, _A_DAY = 2, 86_400  # seconds
_commits = dict(PINNED)  # any other source keeps its first commit, as a branch may move between two fetches


def is_hub_name(source: str) -> bool:
    """A mistyped file name should not be looked up on the network."""
    path = Path(source)
    is_file = path.suffix.lower() in _FILE_SUFFIXES or path.is_absolute() or path.exists()
    return len(Path(source.partition("@")[0]).parts) <= 2 and not is_file


def fetch(source: str, files: Sequence[str]) -> Path:
    """The folder that has those of these files that the checkpoint has."""
    if Path(source).is_dir():
        return Path(source)
    if not is_hub_name(source):
        raise InputError(f"{source}: expected a checkpoint's folder, or its name on Hugging Face")
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            hidden = {} if log.isEnabledFor(logging.INFO) else {"disable": True}
            super().__init__(*arguments, **options | hidden)  # type: ignore[no-untyped-call]

    # A timeout of years, which users set to mean none, overflows where its network library connects.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _A_DAY)
    name, _, revision = source.partition("@")
    wanted = _commits.get(source) or revision or None
    try:
        folder = Path(snapshot_download(name, revision=wanted, allow_patterns=list(files), tqdm_class=Bar))
    except Exception as error:  # its network library's errors share no other base
        cause = "not found here, and could not be downloaded from Hugging Face"
        raise InputError(f"{source}: {cause} ({type(error).__name__})") from None
    _commits[source] = folder.name  # the Hub's cache names a snapshot after its commit
    return folder


def can_fetch(name: str) -> bool:
    """Whether a pinned checkpoint is here already, or the Hub answers at once."""
    from huggingface_hub import model_info, try_to_load_from_cache

    answered = threading.Event()

    def ask() -> None:
        with suppress(Exception):  # its network library's errors share no other base
            model_info(name, revision=PINNED[name], timeout=_PATIENCE)
            answered.set()

    if isinstance(try_to_load_from_cache(name, WEIGHTS, revision=PINNED[name]), str):
        return True
    asking = threading.Thread(target=ask, daemon=True)  # looking up the host's name has no time limit
    asking.start()
    asking.join(_PATIENCE)
    return answered.is_set()


@contextmanager
def open_weights(folder: Path, source: str) -> Iterator[Any]:
    """Tensors come in the type that they were stored in, which may be bfloat16."""
    import ml_dtypes  # noqa: F401 (gives NumPy its bfloat16)
    from safetensors import SafetensorError, safe_open

    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{source}: has no {WEIGHTS}; pickled and sharded weights are not read")
    try:
        with safe_open(folder / WEIGHTS, framework="numpy") as weights:
            types = {weights.get_slice(name).get_dtype() for name in weights.keys()}  # noqa: SIM118 (not a dict)
            if narrow := [kind for kind in types if kind.startswith(("F4", "F6_", "F8"))]:
                raise InputError(f"{source}: is quantised ({min(narrow)}); use its 16-bit or 32-bit original")
            yield weights
    except SafetensorError as error:
        raise InputError(f"{folder / WEIGHTS}: cut off or damaged ({error})") from None
