"""Our readers beside transformers in ONNX Runtime int8: F1, throughput, warm latency and cold start.

python benchmarks/predict_speed.py dev-v1.1.json [--models starter compact accurate] [--peers CHECKPOINT...]

build_peer.py makes the peers first. Every reader answers the same questions, and is timed as a whole process:
ours as predict.py. Each line printed is JSON.
"""

import json
import platform
import random
import re
import statistics
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from measure import ROOT, measure

from ansptr.formats.example import Dataset
from ansptr.formats.read import read_dataset
from ansptr.runtimes.cores import cores
from ansptr.span.scores import score
from ansptr.store.builtin import ACCURATE_CHECKPOINT, model_folder

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
Pairs = list[tuple[str, str]]


def cpu() -> str:
    """The speed of int8 depends on VNNI."""
    if not (listing := Path("/proc/cpuinfo")).exists():
        return f"{platform.processor()}, {cores()} cores"
    text = listing.read_text()
    [name, *_] = re.findall(r"model name\s*: (.*)", text) or [platform.machine()]
    return f"{name}, {cores()} cores, {'with' if 'vnni' in text else 'no'} VNNI"


def latencies(name: str, is_peer: bool, pairs: Pairs) -> dict[str, float]:
    answer: Callable[[Pairs], object]
    if is_peer:
        from int8_peer import Int8Peer

        answer = Int8Peer(name, cores(), batch=2).answer_batch  # so that one question has all the cores
    else:
        from ansptr import Reader

        answer = Reader.load(name).answer_batch
    seconds = []
    for pair in pairs:
        began = time.perf_counter()
        answer([pair])
        seconds.append(time.perf_counter() - began)
    return {"warm seconds": statistics.median(seconds)}


def write_squad(dataset: Dataset, path: Path) -> Path:
    paragraphs = [
        {"context": e.context, "qas": [{"id": e.id, "question": e.question}]} for e in dataset.examples
    ]
    path.write_text(json.dumps({"data": [{"title": "", "paragraphs": paragraphs}]}))
    return path


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--models", nargs="*", default=["starter", "compact", "accurate"])
    parser.add_argument(
        "--peers",
        nargs="*",
        default=[DISTILBERT, ACCURATE_CHECKPOINT],
        help="speeds are relative to the first",
    )
    parser.add_argument("--sample", type=int, help="this many questions, the same each time (default: all)")
    parser.add_argument("--peer-batch", type=int, default=1, help="1 gives each core its own rows")
    parser.add_argument("--only", help="time warm questions, in this process")
    arguments = parser.parse_args()
    dataset = read_dataset(arguments.questions)
    if arguments.only:
        pairs = [(e.question, e.context) for e in random.Random(0).sample(dataset.examples, 21)]
        print(json.dumps(latencies(arguments.only, arguments.only in arguments.peers, pairs)))
        return
    if arguments.sample:
        dataset = Dataset(random.Random(0).sample(dataset.examples, arguments.sample))
    for name in arguments.models:
        model_folder(name)  # `accurate` is made once, before any timing

    rates = []
    with tempfile.TemporaryDirectory() as scratch:
        many, one = (
            write_squad(Dataset(dataset.examples[:count]), Path(scratch, f"{count}.json"))
            for count in (None, 1)
        )
        for number, name in enumerate((*arguments.peers, *arguments.models)):
            is_peer, answers = name in arguments.peers, Path(scratch, f"answers-{number}.json")
            script = ROOT / ("benchmarks/int8_peer.py" if is_peer else "predict.py")
            options = ("--cores", cores(), "--batch", arguments.peer_batch) if is_peer else ()
            cold, run = (measure(script, file, answers, "--model", name, *options) for file in (one, many))
            warm = measure(__file__, arguments.questions, "--only", name, "--peers", *arguments.peers)
            rates.append(len(dataset.examples) / run.seconds)
            row = score(dataset, json.loads(answers.read_text())) | json.loads(warm.output)
            row |= {"questions/s": rates[-1], "relative speed": rates[-1] / rates[0]}
            row |= {"cold seconds": cold.seconds, "MiB": run.megabytes}
            about = {"name": name, "peer": is_peer, "cpu": cpu(), "questions": len(dataset.examples)}
            print(json.dumps(about | {key: round(value, 3) for key, value in row.items()}), flush=True)


if __name__ == "__main__":
    main()
