"""A choice model beside a small cross-encoder in PyTorch, on the same questions and candidates.

python benchmarks/rank_speed.py WikiQA-test.tsv MODEL [--peer CHECKPOINT]

With `compact` as the MODEL, that is the same network in int8 beside its original.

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

_BATCH = 32
Rank = Callable[[list[Example]], dict[str, list[int]]]


def load_ours(model: str) -> Rank:
    from ansptr import Ranker

    ranker = Ranker.load(model)
    return lambda examples: {
        e.id: r.positions.tolist() for e, r in zip(examples, ranker.stream(examples), strict=True)
    }


def load_peer(checkpoint: str) -> Rank:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    model = AutoModelForSequenceClassification.from_pretrained(checkpoint).eval()

    def rank(examples: list[Example]) -> dict[str, list[int]]:
        rows = [tokenizer(e.question, text, truncation=True) for e in examples for text in e.candidates]
        order = np.argsort([len(row["input_ids"]) for row in rows])
        scores = np.empty(len(rows))
        for members in np.split(order, range(_BATCH, len(rows), _BATCH)):
            with torch.inference_mode():
                batch = tokenizer.pad([rows[i] for i in members], return_tensors="pt")
                scores[members] = model(**batch).logits[:, 0].numpy()
        losses = iter(-scores)
        return {e.id: np.argsort([*islice(losses, len(e.candidates))]).tolist() for e in examples}

    return rank


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("model")
    parser.add_argument("--peer", default="cross-encoder/ms-marco-MiniLM-L6-v2")
    parser.add_argument("--only", help="time one side, in this process")
    arguments = parser.parse_args()
    if arguments.only:
        dataset = read_dataset(arguments.questions)
        rank = (load_peer if arguments.only == arguments.peer else load_ours)(arguments.only)
        began = time.perf_counter()
        rankings = rank(dataset.examples)
        rate = sum(len(example.candidates) for example in dataset.examples) / (time.perf_counter() - began)
        scored = scorable(dataset)
        print(json.dumps(score_rankings(scored, (rankings[e.id] for e in scored)) | {"candidates/s": rate}))
        return
    for name in (arguments.peer, arguments.model):
        run = measure(
            __file__, arguments.questions, arguments.model, "--peer", arguments.peer, "--only", name
        )
        row = json.loads(run.output) | {"seconds": run.seconds, "MiB": run.megabytes}
        print(json.dumps({"name": name} | {key: round(value, 3) for key, value in row.items()}), flush=True)


if __name__ == "__main__":
    main()
