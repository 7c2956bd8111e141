"""A choice model beside a small cross-encoder in ONNX Runtime int8, on the same questions and candidates.

python benchmarks/rank_speed.py WikiQA-test.tsv MODEL [--peer CHECKPOINT]

build_peer.py makes the peer first, which is run with each of a few batch sizes.
Each side is a process of its own, timed whole and once it has loaded. Each line printed is JSON.
"""

import json
import time
from argparse import ArgumentParser
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
from measure import measure

from ansptr.choice.scores import scorable, score_rankings
from ansptr.formats.example import Example
from ansptr.formats.read import read_dataset
from ansptr.runtimes.cores import cores

_PEER_BATCHES = (1, 16)
Rank = Callable[[list[Example]], dict[str, list[int]]]


def load_ours(model: str) -> Rank:
    from ansptr import Ranker

    ranker = Ranker.load(model)
    return lambda examples: {
        e.id: r.positions.tolist() for e, r in zip(examples, ranker.stream(examples), strict=True)
    }


def load_peer(checkpoint: str, batch: int) -> Rank:
    from int8_peer import Int8Peer

    peer = Int8Peer(checkpoint, cores(), batch)

    def rank(examples: list[Example]) -> dict[str, list[int]]:
        rows = peer.tokenizer.encode_batch([(e.question, text) for e in examples for text in e.candidates])
        losses = (-logits[0] for [logits] in peer.read(rows))
        return {e.id: np.argsort([*islice(losses, len(e.candidates))]).tolist() for e in examples}

    return rank


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("model")
    parser.add_argument("--peer", default="cross-encoder/ms-marco-MiniLM-L6-v2")
    parser.add_argument(
        "--only", type=int, help="time one side, in this process: the peer's batch size, or 0 for ours"
    )
    arguments = parser.parse_args()
    if arguments.only is not None:
        dataset = read_dataset(arguments.questions)
        rank = load_peer(arguments.peer, arguments.only) if arguments.only else load_ours(arguments.model)
        began = time.perf_counter()
        rankings = rank(dataset.examples)
        rate = sum(len(example.candidates) for example in dataset.examples) / (time.perf_counter() - began)
        scored = scorable(dataset)
        print(json.dumps(score_rankings(scored, (rankings[e.id] for e in scored)) | {"candidates/s": rate}))
        return
    for batch in (*_PEER_BATCHES, 0):
        name = f"{arguments.peer}, batch {batch}" if batch else arguments.model
        run = measure(
            __file__, arguments.questions, arguments.model, "--peer", arguments.peer, "--only", batch
        )
        row = json.loads(run.output) | {"seconds": run.seconds, "MiB": run.megabytes}
        print(json.dumps({"name": name} | {key: round(value, 3) for key, value in row.items()}), flush=True)


if __name__ == "__main__":
    main()
