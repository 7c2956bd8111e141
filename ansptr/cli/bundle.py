"""Pack a model with the inference code, as a folder to upload to an evaluation server."""

import shutil
from argparse import ArgumentParser, Namespace
from importlib.metadata import version
from pathlib import Path

from ansptr.builtin import model_folder
from ansptr.progress import log
from ansptr.storage import MANIFEST, new_folder, open_folder

_PACKAGE = Path(__file__).parents[1]
_INFERENCE_CODE = {
    ".": ("builtin", "errors", "progress", "runtime", "storage"),
    "cli": ("predict", "shell"),
    "formats": (
        "example",
        "json_rows",
        "label_studio",
        "plain",
        "predictions",
        "read",
        "records",
        "squad",
        "table",
    ),
    "inference": ("decode", "logits", "predict", "reader"),
    "scoring": ("calibration",),
    "tensors": ("features", "lexicon", "vectors", "windows"),
    "text": ("tokens", "words"),
}
_REQUIREMENTS = ("tensorflow", "numpy", "nltk", "joblib", "tqdm", "pyprind")
_SCRIPT = '''"""Usage: python predict.py INPUT predictions.json"""

from pathlib import Path

from ansptr.cli import predict, shell

if __name__ == "__main__":
    shell.run_command(predict, model=Path(__file__).resolve().parent / "model")
'''


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=model_folder, metavar="MODEL", help="a model folder, or 'starter'")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder to write")


def run(arguments: Namespace) -> None:
    from ansptr.tensors.lexicon import Lexicon

    manifest = open_folder(arguments.model, "model")
    copies = {Path("model", name): arguments.model / name for name in (MANIFEST, *manifest["files"])}
    for package, modules in _INFERENCE_CODE.items():
        files = (Path(package, f"{module}.py") for module in ("__init__", *modules))
        copies |= {"ansptr" / file: _PACKAGE / file for file in files}
    uses_pieces = Lexicon.load(arguments.model).vectors.kind == "pieces"
    needs = (*_REQUIREMENTS, "tokenizers") if uses_pieces else _REQUIREMENTS

    with new_folder(arguments.folder, "bundle", {"input_hash": manifest["input_hash"]}) as folder:
        for target, source in copies.items():
            (folder / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / target)
        (folder / "predict.py").write_text(_SCRIPT)
        (folder / "requirements.txt").write_text("".join(f"{name}=={version(name)}\n" for name in needs))
    log.info(
        "Wrote %s. There: pip install -r requirements.txt; python predict.py INPUT OUTPUT", arguments.folder
    )
