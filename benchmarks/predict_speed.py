"""Our readers beside transformers in PyTorch: F1, throughput, warm latency and cold start.

python benchmarks/predict_speed.py dev-v1.1.json [--models starter accurate] [--peers CHECKPOINT...]

predict.py is timed as a whole process on every question. A peer is timed once it has loaded,
on a random sample, as the whole file would take it most of an hour. Each line printed is JSON.
"""

import json
import random
import statistics
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from measure import ROOT, measure

from ansptr.formats.predictions import read_predictions
from ansptr.formats.read import read_dataset
from ansptr.span.scores import score
from ansptr.store.builtin import model_folder

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
Pairs = list[tuple[str, str]]


def load(name: str, is_peer: bool) -> Callable[[Pairs], object]:
    if is_peer:
        from torch_reader import TorchReader

        return TorchReader(name).answer_batch
    from ansptr import Reader

    return Reader.load(name).answer_batch


def seconds_for(answer: Callable[[Pairs], object], pairs: Pairs) -> float:
    began = time.perf_counter()
    answer(pairs)
    return time.perf_counter() - began


def time_in_process(name: str, is_peer: bool, pairs: Pairs) -> dict[str, float]:
    began = time.perf_counter()
    answer = load(name, is_peer)
    answer(pairs[:1])
    timed = {"cold seconds": time.perf_counter() - began}
    timed["warm seconds"] = statistics.median(seconds_for(answer, [pair]) for pair in pairs[:21])
    return timed | ({"questions/s": len(pairs) / seconds_for(answer, pairs)} if is_peer else {})


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--models", nargs="*", default=["starter"])
    parser.add_argument("--peers", nargs="+", default=[DISTILBERT], help="speeds are relative to the first")
    parser.add_argument("--sample", type=int, default=200)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to leave the predictions")
    parser.add_argument("--only", help="time one side, in this process")
    arguments = parser.parse_args()
    dataset = read_dataset(arguments.questions)
    if arguments.only:
        pairs = [(e.question, e.context) for e in random.Random(0).sample(dataset.examples, arguments.sample)]
        print(json.dumps(time_in_process(arguments.only, arguments.only in arguments.peers, pairs)))
        return

    rates = []
    for name in (*arguments.peers, *arguments.models):
        if name in arguments.models:
            model_folder(name)  # `accurate` is made once, before any timing
        options = ("--sample", arguments.sample, "--only", name, "--peers", *arguments.peers)
        run = measure(__file__, arguments.questions, *options)
        row = json.loads(run.output)
        if name in arguments.models:
            with tempfile.TemporaryDirectory() as scratch:
                answers = Path(arguments.keep or scratch, f"{Path(name).name}.json")
                run = measure(ROOT / "predict.py", arguments.questions, answers, "--model", name)
                row |= score(dataset, read_predictions(answers))
            row["questions/s"] = len(dataset.examples) / run.seconds
        rates.append(row["questions/s"])
        row |= {"relative speed": rates[-1] / rates[0], "MiB": run.megabytes}
        print(json.dumps({"name": name} | {key: round(value, 3) for key, value in row.items()}), flush=True)


if __name__ == "__main__":
    main()
