"""The starter beside DistilBERT in PyTorch: throughput, warm latency and cold start.

python benchmarks/predict_speed.py dev-v1.1.json

predict.py is timed as a whole process on every question. The peer is timed once it has loaded,
on a random sample, as the whole file would take it most of an hour.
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

from ansptr.formats.read import read_dataset

PEER = "distilbert/distilbert-base-cased-distilled-squad"
Pairs = list[tuple[str, str]]


def load_ansptr() -> Callable[[Pairs], object]:
    from ansptr import Reader

    return Reader.load().answer_batch


def load_distilbert() -> Callable[[Pairs], object]:
    import torch
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(PEER)
    model = AutoModelForQuestionAnswering.from_pretrained(PEER).eval()

    def answer(pairs: Pairs) -> object:
        # In the peer's favour, text past 512 pieces is dropped, and there is no span search.
        rows = [tokenizer(q, c, truncation="only_second", max_length=512) for q, c in pairs]
        rows.sort(key=lambda row: len(row["input_ids"]))
        with torch.inference_mode():
            batches = (tokenizer.pad(rows[i : i + 8], return_tensors="pt") for i in range(0, len(rows), 8))
            outputs = (model(b["input_ids"], attention_mask=b["attention_mask"]) for b in batches)
            return [(out.start_logits.argmax(1), out.end_logits.argmax(1)) for out in outputs]

    return answer


def seconds_for(answer: Callable[[Pairs], object], pairs: Pairs) -> float:
    began = time.perf_counter()
    answer(pairs)
    return time.perf_counter() - began


def main() -> None:
    sides = {"ansptr": load_ansptr, "distilbert": load_distilbert}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--only", choices=sides, help="time one side, in this process")
    arguments = parser.parse_args()
    examples = read_dataset(arguments.questions).examples
    pairs = [(e.question, e.context) for e in random.Random(0).sample(examples, arguments.sample)]
    if arguments.only:
        began = time.perf_counter()
        answer = sides[arguments.only]()
        answer(pairs[:1])
        cold = time.perf_counter() - began
        warm = statistics.median(seconds_for(answer, [pair]) for pair in pairs[:30])
        print(json.dumps({"cold": cold, "warm": warm, "rate": len(pairs) / seconds_for(answer, pairs)}))
        return

    with tempfile.TemporaryDirectory() as scratch:
        whole = measure(ROOT / "predict.py", arguments.questions, Path(scratch, "predictions.json"))
    rate = len(examples) / whole.seconds
    print(f"predict.py: {rate:.0f} questions/s ({whole.seconds:.1f} s, {whole.megabytes:.0f} MB)")
    for side in sides:
        run = measure(__file__, arguments.questions, "--sample", arguments.sample, "--only", side)
        timed = json.loads(run.output)
        print(
            f"{side}: first answer after {timed['cold']:.1f} s, then {1000 * timed['warm']:.0f} ms each; "
            f"{timed['rate']:.1f} questions/s on the sample; {run.megabytes:.0f} MB"
        )
    print(f"predict.py against distilbert: {rate / timed['rate']:.1f}x")


if __name__ == "__main__":
    main()
