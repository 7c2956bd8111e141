"""Training speed of match-lstm-paper beside plain PyTorch, on the same examples.

python benchmarks/train_speed.py TENSORS
"""

import json
import time
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from measure import measure

from ansptr.runtimes.startup import start_tensorflow
from ansptr.span.batches import SpanBatches
from ansptr.span.models.base import SpanModel, SpanRecipe
from ansptr.span.tensors import SpanTensors
from ansptr.stages.configure import plan_run
from ansptr.training.batches import Draw
from ansptr.training.plan import Plan
from ansptr.vocabulary.features import pad


def time_ansptr(
    plan: Plan[SpanModel, SpanRecipe], batches: SpanBatches, draws: list[Draw]
) -> dict[str, float]:
    start_tensorflow()
    from ansptr.training.graph import build_graph
    from ansptr.training.step import Stepper, worth_compiling
    from ansptr.training.strategy import Strategy

    stepper = Stepper(build_graph(plan.model), plan.recipe, Strategy(), compile_update=True)

    def seconds_for(some: list[Draw]) -> float:
        began = time.perf_counter()
        for step, draw in enumerate(some):
            compiled = worth_compiling(
                batches.recurrence(draw, 1)[0] * batches.per_epoch * (plan.recipe.epochs or 1)
            )
            stepper(batches.build(draw, step, stepper.split, 1, compiled), 0.002, compiled)
        return time.perf_counter() - began

    warm_up = seconds_for(list({draw.bucket: draw for draw in draws}.values()))
    return {"warm_up": warm_up, "seconds": seconds_for(draws)}


def time_pytorch(
    plan: Plan[SpanModel, SpanRecipe], batches: SpanBatches, draws: list[Draw]
) -> dict[str, float]:
    import torch
    from torch_match_lstm import MatchLstm

    torch.set_flush_denormal(True)  # as TensorFlow does
    rows = [
        (passage[passage != 0], question[question != 0], answer)
        for bucket, rows in ((batches.tensors.buckets[draw.bucket], draw.rows) for draw in draws)
        for passage, question, answer in zip(
            bucket.read("passage", rows), bucket.read("question", rows), bucket.answer[rows], strict=True
        )
    ]
    rows.sort(key=lambda row: len(row[0]))
    architecture, size = plan.model, plan.recipe.batch_size
    model = MatchLstm(architecture.vector_dimension, architecture.hidden, architecture.dropout)
    optimizer = torch.optim.Adamax(model.parameters(), 0.002)

    def seconds_for(count: int) -> float:
        began = time.perf_counter()
        for first in range(0, count, size):
            passages, questions, answers = zip(*rows[first : first + size], strict=True)
            batch = batches.featurize(pad(passages), pad(questions)) | {"answer": np.stack(answers)}
            optimizer.zero_grad()
            model({name: torch.from_numpy(values) for name, values in batch.items()}).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            optimizer.step()
        return time.perf_counter() - began

    return {"warm_up": seconds_for(2 * size), "seconds": seconds_for(len(rows))}


def main() -> None:
    sides = {"ansptr": time_ansptr, "pytorch": time_pytorch}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tensors", type=Path)
    parser.add_argument("--batches", type=int, default=40)
    parser.add_argument("--only", choices=sides, help="time one side, in this process")
    arguments = parser.parse_args()
    if arguments.only:
        plan = plan_run(tensors := SpanTensors.load(arguments.tensors), Path(), "match-lstm-paper", None, {})
        batches = SpanBatches(tensors, plan.recipe, has_null=False)
        draws = batches.epoch(0)[: arguments.batches]
        timed = sides[arguments.only](plan, batches, draws)
        print(json.dumps(timed | {"rate": sum(len(draw.rows) for draw in draws) / timed["seconds"]}))
        return
    rates = {}
    for side in sides:
        timed = json.loads(
            measure(__file__, arguments.tensors, "--batches", arguments.batches, "--only", side).output
        )
        rates[side] = timed["rate"]
        print(f"{side}: {timed['rate']:.1f} examples/s, after {timed['warm_up']:.0f} s of warm-up")
    print(f"ratio: {rates['ansptr'] / rates['pytorch']:.2f}")


if __name__ == "__main__":
    main()
