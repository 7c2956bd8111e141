"""Answer a file of questions from an exported model."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ansptr.builtin import SAMPLE_TEST, model_folder
from ansptr.cli.shell import SAMPLE_MODEL, SAMPLE_PREDICTIONS, add_format, both_or_sample
from ansptr.formats.example import Dataset
from ansptr.formats.predictions import check_replaceable, write_predictions
from ansptr.formats.read import read_dataset
from ansptr.progress import log
from ansptr.runtime import start_tensorflow
from ansptr.storage import open_folder

if TYPE_CHECKING:
    from ansptr.inference.reader import Reader


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", type=Path, metavar="INPUT", help="questions with their contexts")
    parser.add_argument(
        "output", nargs="?", type=Path, metavar="predictions.json", help="{question id: answer}"
    )
    parser.add_argument(
        "--model", metavar="MODEL", help="a model folder (default: the starter, or a bundle's own)"
    )
    parser.add_argument(
        "--abstain",
        action=BooleanOptionalAction,
        help='answer "" where the context seems to have no answer (default: on SQuAD 2.0 input)',
    )
    add_format(parser)


def run(arguments: Namespace) -> None:
    given = (arguments.input, arguments.output)
    source, output = both_or_sample(given, (SAMPLE_TEST, SAMPLE_PREDICTIONS), "INPUT and predictions.json")
    model = arguments.model or ("starter" if arguments.input else SAMPLE_MODEL)
    stage(read_dataset(source, arguments.format), output, model, arguments.abstain)


def stage(dataset: Dataset, output: Path, model: str | Path, abstain: bool | None) -> dict[str, str]:
    from ansptr.inference.predict import predict

    check_replaceable(output)
    # Each core takes whole batches, so splitting each operation between cores only adds waiting.
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    reader = load_reader(model)
    log.info("Answering %d questions with the model %s", len(dataset.examples), model)
    answers = predict(reader, dataset, dataset.abstains if abstain is None else abstain)
    write_predictions(output, answers)
    log.info("Wrote %s", output)
    return {key: answer.text for key, answer in answers.items()}


def load_reader(model: str | Path) -> "Reader":
    open_folder(model_folder(model), "model")  # a bad folder is refused without waiting for TensorFlow
    start_tensorflow()
    from ansptr.inference.reader import Reader

    return Reader.load(model)
