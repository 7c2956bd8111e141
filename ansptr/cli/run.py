"""Run every stage: by default, fine-tune the starter and score it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ansptr.builtin import SAMPLE_TEST, SAMPLE_TRAIN, STARTER
from ansptr.cli import midprocess, predict, preprocess, train
from ansptr.cli.shell import SAMPLE_MODEL, add_format, print_json
from ansptr.formats.read import read_dataset
from ansptr.scoring.squad import labelled, score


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
    from ansptr.training.plan import check_output

    source = arguments.train or SAMPLE_TRAIN
    test = arguments.test or (None if arguments.train else SAMPLE_TEST)
    out = arguments.out or (Path("saved_models", source.stem) if arguments.train else SAMPLE_MODEL)
    if not (arguments.vectors or arguments.model or arguments.init):
        arguments.init = STARTER
    # Whatever can be refused is refused before the training.
    check_output(out, overwrite=arguments.overwrite or not (arguments.train or arguments.out))
    questions = read_dataset(test, arguments.format) if test else None

    work = Path(f"{out if out.name else out.resolve()}.work")
    valid = work / "valid-tokens" if arguments.valid else None
    preprocess.stage([source], work / "tokens", arguments.format)
    if valid:
        preprocess.stage([arguments.valid], valid, arguments.format)
    midprocess.stage(work / "tokens", work / "tensors", valid, arguments)
    scores = train.stage(work / "tensors", out, arguments)
    if questions:
        answers = predict.stage(questions, work / "predictions.json", out, None)
        if (answered := labelled(questions)).examples:
            scores = score(answered, answers)
    print_json(scores)
