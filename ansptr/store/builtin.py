"""Where the sample and the built-in models are: inside an installed package, beside a checkout's."""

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
_BUILT_IN = {"starter": STARTER, "reranker": _ROOT / "saved_models" / "reranker"}
ACCURATE_CHECKPOINT = "deepset/tinyroberta-squad2"
_ACCURATE_EDITION = "accurate-2"  # a new checkpoint, starter, threshold or calibration needs a new name
_EARLIER_EDITION = "accurate-1"
_STANDARD_ERROR = 2


def model_folder(model: str | Path) -> Path:
    """The folder that a MODEL argument stands for. `accurate` is made on first use."""
    if model == "accurate":
        return _accurate()
    return _BUILT_IN[model] if model in _BUILT_IN else Path(model)


def _accurate() -> Path:
    from filelock import FileLock
    from platformdirs import user_cache_path

    folder = user_cache_path("ansptr") / _ACCURATE_EDITION
    if folder.exists():
        return folder
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            log.warning(
                "First use of accurate: converting %s (a 330 MB download) into %s",
                ACCURATE_CHECKPOINT,
                folder,
            )
            # In its own process, as answering never loads the model-building code or pays for its memory.
            command = ["-m", "ansptr", "import", ACCURATE_CHECKPOINT, str(folder), "--cascade"]
            subprocess.run([sys.executable, *command], cwd=_PACKAGE.parent, stdout=_STANDARD_ERROR)
    if folder.exists():
        return folder
    if not (earlier := folder.with_name(_EARLIER_EDITION)).exists():
        raise InputError("accurate could not be set up; the next use tries again")
    log.warning("Using the slower edition in %s; the next use tries again", earlier)
    return earlier
