"""Training's peak memory on a data set many times the size of these tensors.

python benchmarks/large_training.py TENSORS [--times 10] [--model NAME]

Each bucket's rows are repeated. One step is taken in every bucket, compiled where the whole run would
compile it, and then the validation, as those and not the number of steps set the peak.
"""

import resource
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import numpy as np

from ansptr.runtimes.startup import start_tensorflow
from ansptr.span.tensors import SpanTensors
from ansptr.span.training import SpanTrainer
from ansptr.stages.configure import plan_run
from ansptr.store.folders import MANIFEST, copy_folder, new_folder, open_folder
from ansptr.store.manifests import TensorsManifest


def repeat(source: Path, target: Path, times: int) -> None:
    with new_folder(target, open_folder(source, TensorsManifest)) as folder:
        copy_folder(source, folder)
        (folder / MANIFEST).unlink()
        for file in folder.glob("buckets/*/*.npy"):
            np.save(file, np.load(file).repeat(times, axis=0))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tensors", type=Path)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--model", default="match-lstm")
    arguments = parser.parse_args()
    start_tensorflow()
    from ansptr.training.export import serving_function
    from ansptr.training.graph import build_graph
    from ansptr.training.loop import Loop
    from ansptr.training.strategy import Strategy

    with tempfile.TemporaryDirectory() as scratch:
        repeat(arguments.tensors, large := Path(scratch, "tensors"), arguments.times)
        plan = plan_run(tensors := SpanTensors.load(large), Path(scratch, "model"), arguments.model, None, {})
        task, model = SpanTrainer(tensors, plan), build_graph(plan.model)
        read = serving_function(model)
        loop = Loop(model, task, Strategy(), plan.checkpoint, lambda: task.validate(read), "f1")
        draws = task.batches.epoch(0)
        fullest = {draw.bucket: draw for draw in sorted(draws, key=lambda draw: len(draw.rows))}
        for progress in (0, 1):
            for bucket in dict.fromkeys(draw.bucket for draw in draws):
                loop.take_step(fullest[bucket], progress, 1e-4)
        loop.validate()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{sum(len(draw.rows) for draw in draws):,} examples an epoch; peak {peak:.2f} GiB")


if __name__ == "__main__":
    main()
