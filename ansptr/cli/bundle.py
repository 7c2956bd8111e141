"""Pack a model with the inference code, as a folder to upload to an evaluation server."""

import shutil
from argparse import ArgumentParser, Namespace
from importlib.metadata import version
from pathlib import Path

from ansptr.progress import log
from ansptr.store.builtin import model_folder
from ansptr.store.folders import MANIFEST, new_folder, open_folder, task_of

_PACKAGE = Path(__file__).parents[1]
_INFERENCE_CODE = (
    "*.py cli/*.py stages/*.py choice/*.py span/*.py runtimes/*.py vocabulary/*.py",
    "formats/*.py text/*.py store/*.py",
)
_NOT_INFERENCE = ("explain.py", "preprocess.py")
_REQUIREMENTS = (
    "tensorflow",
    "beautifulsoup4",
    "openpyxl",
    "numpy",
    "nltk",
    "joblib",
    "filelock",
    "tqdm",
    "pyprind",
)
_SCRIPT = '''"""Usage: python predict.py INPUT predictions.json"""

from pathlib import Path

from ansptr.cli import predict, shell

if __name__ == "__main__":
    shell.run_command(predict, own_model=Path(__file__).resolve().parent / "model")
'''


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", type=model_folder, metavar="MODEL", help="a model folder, 'starter' or 'accurate'"
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder to write")


def run(arguments: Namespace) -> None:
    manifest = open_folder(arguments.model, "model")
    copies = {Path("model", name): arguments.model / name for name in (MANIFEST, *manifest["files"])}
    code = (file for pattern in " ".join(_INFERENCE_CODE).split() for file in _PACKAGE.glob(pattern))
    copies |= {file.relative_to(_PACKAGE.parent): file for file in code if file.name not in _NOT_INFERENCE}
    needs = [*_REQUIREMENTS]
    if any(name.endswith("tokenizer.json") for name in manifest["files"]):
        needs.append("tokenizers")
    if task_of(manifest) == "choice":
        needs.append("bm25s")

    with new_folder(arguments.folder, "bundle", {"input_hash": manifest["input_hash"]}) as folder:
        for target, source in copies.items():
            (folder / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / target)
        (folder / "predict.py").write_text(_SCRIPT)
        (folder / "requirements.txt").write_text("".join(f"{name}=={version(name)}\n" for name in needs))
    log.info(
        "Wrote %s. There: pip install -r requirements.txt; python predict.py INPUT OUTPUT", arguments.folder
    )
