"""Where the sample and the starter reader are: inside an installed package, beside a checkout's."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

SAMPLE_TRAIN = _ROOT / "data" / "sample-train.json"
SAMPLE_TEST = _ROOT / "data" / "sample-test.json"
STARTER = _ROOT / "saved_models" / "starter"


def model_folder(model: str | Path) -> Path:
    """The folder that a MODEL argument stands for."""
    return STARTER if model == "starter" else Path(model)
