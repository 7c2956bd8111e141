"""Where the sample and the built-in models are: inside an installed package, beside a checkout's."""

import re
import subprocess
import sys
from pathlib import Path

from ansptr.errors import InputError
from ansptr.progress import log

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

SAMPLE_TRAIN = _ROOT / "data" / "sample-train.json"
SAMPLE_TEST = _ROOT / "data" / "sample-test.json"
STARTER = _ROOT / "saved_models" / "starter"
COMPACT = _ROOT / "saved_models" / "compact"
BUILT_IN = {"compact": COMPACT, "starter": STARTER}
ACCURATE_CHECKPOINT = "deepset/tinyroberta-squad2"
_ACCURATE_EDITION = "accurate-2"  # a new checkpoint, starter, threshold or calibration needs a new name
_EARLIER_EDITION = "accurate-1"
_IMPORTED = "imported-1"  # a change to what `ansptr import` writes needs a new name
_HUB_NAME = re.compile(r"(?!saved_models/)(\w[\w-]*)/\w[\w.-]*(?:@[\w.-]+)?", re.ASCII)


def model_folder(model: str | Path) -> Path:
    """The folder that a MODEL argument stands for. `accurate` and a Hub name are imported on first use."""
    if model == "accurate":
        return _accurate()
    if isinstance(model, str) and (name := _HUB_NAME.fullmatch(model)) and not Path(name[1]).exists():
        return _imported(model, Path(_IMPORTED, model))
    return BUILT_IN[model] if model in BUILT_IN else Path(model)


def is_imported(name: str) -> bool:
    """Whether `model_folder` has this Hub name without a download."""
    from platformdirs import user_cache_path

    return (user_cache_path("ansptr") / _IMPORTED / name).exists()


def _accurate() -> Path:
    from platformdirs import user_cache_path

    try:
        return _imported(ACCURATE_CHECKPOINT, Path(_ACCURATE_EDITION), "--cascade")
    except InputError:
        if not (earlier := user_cache_path("ansptr") / _EARLIER_EDITION).exists():
            raise
    log.warning("Using the slower edition in %s; the next use tries again", earlier)
    return earlier


def _imported(checkpoint: str, name: Path, *options: str) -> Path:
    from filelock import FileLock
    from platformdirs import user_cache_path

    folder = user_cache_path("ansptr") / name
    if folder.exists():
        return folder
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            log.warning("First use of %s: downloading it, and converting it into %s", checkpoint, folder)
            # In its own process, as answering never loads the model-building code or pays for its memory.
            command = [sys.executable, "-m", "ansptr", "import", checkpoint, str(folder), *options]
            said = subprocess.run(command, cwd=_PACKAGE.parent, capture_output=True, text=True).stderr
            if not folder.exists():
                cause = said.strip().rpartition("\n")[2].removeprefix("error: ")
                raise InputError(f"{cause or f'{checkpoint} was not imported'}; the next use tries again")
    return folder
