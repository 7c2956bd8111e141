"""Pack a model with the code that answers from it."""

import shutil
from importlib.metadata import version
from pathlib import Path

from ansptr.errors import InputError, file_errors
from ansptr.progress import log
from ansptr.runtimes.onnx import ONNX_GRAPH
from ansptr.runtimes.saved_model import SAVED_MODEL
from ansptr.span.cascade import FIRST_STAGE, first_stage
from ansptr.stages.sources import PathLike
from ansptr.store.builtin import model_folder
from ansptr.store.files import read_json
from ansptr.store.folders import MANIFEST, check_replaceable, new_folder, open_folder
from ansptr.store.manifests import BundleManifest, ModelManifest
from ansptr.tasks import task_named
from ansptr.vocabulary.stored import DESCRIPTION, VOCABULARY_FOLDER

_PACKAGE = Path(__file__).parents[1]
_ANSWERING_CODE = (
    "*.py cli/__init__.py cli/predict.py cli/shell.py stages/__init__.py stages/predict.py stages/sources.py "
    "choice/*.py span/*.py runtimes/*.py vocabulary/*.py formats/*.py text/*.py store/*.py"
)
_NOT_FOR_ANSWERING = (
    "batches.py",
    "explain.py",
    "report.py",
    "teacher.py",
    "tensors.py",
    "training.py",
    "validation.py",
)
_REQUIREMENTS = ("numpy", "nltk", "joblib", "filelock", "msgspec", "tqdm", "pyprind")
_FOR_INPUT_FILES = ("beautifulsoup4", "openpyxl")
_SCRIPT = '''"""Usage: python predict.py INPUT predictions.json"""

from pathlib import Path

from ansptr.cli import predict, shell

if __name__ == "__main__":
    shell.run_command(predict, own_model=Path(__file__).resolve().parent / "model")
'''


@file_errors()
def bundle(model: PathLike, out: PathLike) -> None:
    source = model_folder(model)
    manifest = open_folder(source, ModelManifest)
    check_replaceable(Path(out), BundleManifest, [source])
    if manifest.architecture.get("vectors") is False:
        raise InputError(f"{source}: was made without its sentence encoder; run it again with a network")
    task = task_named(manifest.task)
    copies = {Path("model", name): source / name for name in (MANIFEST, *manifest.files)}
    if manifest.cascade:
        first = first_stage(source)
        names = MANIFEST, *open_folder(first, ModelManifest).files
        copies |= {Path("model", FIRST_STAGE, name): first / name for name in names}
    code = (file for pattern in _ANSWERING_CODE.split() for file in _PACKAGE.glob(pattern))
    copies |= {
        file.relative_to(_PACKAGE.parent): file for file in code if not file.name.endswith(_NOT_FOR_ANSWERING)
    }
    needs = [*_runtimes(manifest), *_REQUIREMENTS, *_FOR_INPUT_FILES, *task.REQUIREMENTS]
    if any(name.endswith("tokenizer.json") for name in manifest.files):
        needs.append("tokenizers")

    with new_folder(Path(out), BundleManifest(input_hash=manifest.input_hash)) as folder:
        for target, file in copies.items():
            (folder / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / target)
        (folder / "predict.py").write_text(_SCRIPT)
        (folder / "requirements.txt").write_text("".join(f"{name}=={version(name)}\n" for name in needs))
    held = [*_listed_words(source), *task.stored_text(source)]
    log.info("Of the text that the model was trained on, the bundle holds %s", "; ".join(held) or "no words")
    log.info("Wrote %s. There: pip install -r requirements.txt; python predict.py INPUT OUTPUT", out)


def _runtimes(manifest: ModelManifest) -> list[str]:
    """A network answers from its ONNX graph if it has one. A cascade has two networks."""
    graphs, saved = (
        {path.parent for path in map(Path, manifest.files) if path.name == name}
        for name in (ONNX_GRAPH, SAVED_MODEL)
    )
    return ["onnxruntime"] * bool(graphs) + ["tensorflow"] * bool(saved - graphs)


def _listed_words(model: Path) -> list[str]:
    description = Path(VOCABULARY_FOLDER, DESCRIPTION)
    words = read_json(model / description).get("vocabulary") if (model / description).is_file() else None
    if not words:
        return []
    if words == read_json(model_folder("starter") / description)["vocabulary"]:
        return ["only the starter's list of words"]
    return [f"a list of {len(words):,} words (model/{description.as_posix()})"]
