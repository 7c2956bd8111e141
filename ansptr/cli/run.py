"""Run every stage: by default, fine-tune the starter and score it."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.cli import evaluate, midprocess, predict, preprocess, train
from ansptr.cli.shell import SAMPLE_MODEL, add_format, print_json
from ansptr.errors import InputError
from ansptr.formats.read import read_dataset
from ansptr.progress import log
from ansptr.store.builtin import SAMPLE_TEST, SAMPLE_TRAIN, STARTER


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("train", nargs="?", type=Path, metavar="TRAIN", help="default: the sample")
    parser.add_argument("--test", type=Path, metavar="INPUT", help="questions to answer and score at the end")
    parser.add_argument(
        "--valid", type=Path, metavar="INPUT", help="validate on these (default: hold some out)"
    )
    parser.add_argument("--out", type=Path, metavar="MODEL", help="default: saved_models/ and TRAIN's name")
    add_format(parser)
    midprocess.add_vector_options(parser)
    train.add_training_options(parser)


def run(arguments: Namespace) -> None:
    from ansptr.training.finished import check_output

    source = arguments.train or SAMPLE_TRAIN
    test = arguments.test or (None if arguments.train else SAMPLE_TEST)
    out = arguments.out or (Path("saved_models", source.stem) if arguments.train else SAMPLE_MODEL)
    arguments.overwrite |= not (arguments.train or arguments.out)
    # Whatever can be refused is refused before the training.
    questions = read_dataset(test, arguments.format) if test else None
    task = read_dataset(source, arguments.format, need_answers=True).task
    if questions and questions.task != task:
        raise InputError(f"{test}: holds {questions.task} questions, but {source} holds {task} questions")
    if task == "span" and not (arguments.vectors or arguments.model or arguments.init):
        arguments.init = STARTER
    if task == "choice" and not arguments.valid and (beside := _validation_beside(source, test)):
        log.info("Validating on %s", beside)
        arguments.valid = beside
    check_output(out, arguments.overwrite, train.request_of(arguments))

    work = Path(f"{out if out.name else out.resolve()}.work")
    valid = work / "valid-tokens" if arguments.valid else None
    preprocess.stage([source], work / "tokens", arguments.format)
    if valid:
        preprocess.stage([arguments.valid], valid, arguments.format)
    midprocess.stage(work / "tokens", work / "tensors", valid, arguments)
    scores = train.stage(work / "tensors", out, arguments)
    if questions:
        predict.stage(questions, work / "predictions.json", [out], None)
        scores = evaluate.stage(questions, work / "predictions.json") or scores
    print_json(scores)


def _validation_beside(source: Path, test: Path | None) -> Path | None:
    """A set's own validation file, as `mc160.dev.tsv` beside `mc160.train.tsv`. Never the test file."""
    for word in ("dev", "DEV", "valid", "validation"):
        beside = source.with_name(re.sub("(?i)train|trn", word, source.name))
        if beside.is_file() and not any(beside.samefile(other) for other in (source, test) if other):
            return beside
    return None
