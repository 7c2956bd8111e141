"""Answer a file of questions from an exported model."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ansptr.cli.shell import SAMPLE_MODEL, SAMPLE_PREDICTIONS, add_format, both_or_sample
from ansptr.errors import InputError
from ansptr.formats.example import Dataset
from ansptr.formats.predictions import check_replaceable, write_predictions, write_rankings
from ansptr.formats.read import read_dataset
from ansptr.progress import log
from ansptr.runtimes.startup import choose_kernels, start_tensorflow
from ansptr.store.builtin import SAMPLE_TEST, model_folder
from ansptr.store.folders import open_folder

if TYPE_CHECKING:
    from ansptr.choice.ranker import Ranker
    from ansptr.span.reader import Reader


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", type=Path, metavar="INPUT", help="questions with their contexts")
    parser.add_argument(
        "output", nargs="?", type=Path, metavar="predictions.json", help="{question id: answer}"
    )
    parser.add_argument(
        "--model",
        action="append",
        metavar="MODEL",
        help="a model folder, or 'accurate'; again for an ensemble (default: the starter, or a bundle's own)",
    )
    parser.set_defaults(own_model=None)
    parser.add_argument(
        "--abstain",
        action=BooleanOptionalAction,
        help='answer "" where the context seems to have no answer (default: on SQuAD 2.0 input)',
    )
    add_format(parser)


def run(arguments: Namespace) -> None:
    given = (arguments.input, arguments.output)
    source, output = both_or_sample(given, (SAMPLE_TEST, SAMPLE_PREDICTIONS), "INPUT and predictions.json")
    models = arguments.model or [arguments.own_model or ("starter" if arguments.input else SAMPLE_MODEL)]
    stage(read_dataset(source, arguments.format), output, models, arguments.abstain)


def stage(dataset: Dataset, output: Path, models: Sequence[str | Path], abstain: bool | None) -> None:
    from ansptr.stages.predict import predict, predict_rankings

    check_replaceable(output)
    if dataset.task == "choice" and abstain:
        raise InputError("--abstain is for span questions, and these are choice questions")
    # Each core takes whole batches, so splitting each operation between cores only adds waiting.
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    loaded = load_reader(*models) if dataset.task == "span" else load_ranker(*models)
    log.info("Answering %d questions with the model %s", len(dataset.examples), " + ".join(map(str, models)))
    from ansptr.span.reader import Reader

    if isinstance(loaded, Reader):
        write_predictions(output, predict(loaded, dataset, dataset.abstains if abstain is None else abstain))
    else:
        has_lists = any(example.candidates for example in dataset.examples)
        write_rankings(
            output, predict_rankings(loaded, dataset.examples), () if has_lists else loaded.answers
        )
    log.info("Wrote %s", output)


def load_reader(*models: str | Path) -> "Reader":
    _prepare(models)
    from ansptr.span.reader import Reader

    return Reader.load(*models)


def load_ranker(*models: str | Path) -> "Ranker":
    from ansptr.choice.baselines import BASELINES
    from ansptr.choice.ranker import Ranker

    _prepare([model for model in models if model not in BASELINES])
    return Ranker.load(*models)


def _prepare(models: Sequence[str | Path]) -> None:
    """A bad folder is refused without waiting for TensorFlow, which a baseline does not need."""
    manifests = [open_folder(model_folder(model), "model") for model in models]
    if any("saved_model.pb" in manifest["files"] for manifest in manifests):
        choose_kernels(manifests)
        start_tensorflow()
