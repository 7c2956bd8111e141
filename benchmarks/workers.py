"""Two workers on loopback beside one process, with one core each (Linux).

python benchmarks/workers.py TENSORS [train's options, with --minutes]
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path


def cluster_of(size: int) -> list[dict[str, str]]:
    """Each worker's TF_CONFIG, on ports that are free."""
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in (one, two)[:size]]}
    tasks = ({"type": "worker", "index": index} for index in range(size))
    return [{"TF_CONFIG": json.dumps({"cluster": cluster, "task": task})} for task in tasks]


def examples_per_second(tensors: Path, options: list[str], settings: list[dict[str, str]]) -> float:
    """Between the first validation and the last, so after compiling."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "ansptr", "train", str(tensors), f"{scratch}/model", *options]
        runs = [
            subprocess.Popen(
                ["taskset", "-c", str(core), *command], env=os.environ | setting, stdout=sys.stderr
            )
            for core, setting in zip(sorted(os.sched_getaffinity(0)), settings, strict=False)
        ]
        if any([run.wait() for run in runs]):  # noqa: C419 (waits for all)
            raise SystemExit("training failed")
        first, *_, last = map(json.loads, Path(scratch, "model/history.jsonl").read_text().splitlines())
    return float((last["examples"] - first["examples"]) / (last["seconds"] - first["seconds"]))


def main() -> None:
    parser = ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("tensors", type=Path)
    arguments, options = parser.parse_known_args()
    one = examples_per_second(arguments.tensors, options, [{}])
    two = examples_per_second(arguments.tensors, options, cluster_of(2))
    print(f"one process: {one:.0f} examples/s; two workers: {two:.0f}; efficiency {two / one / 2:.0%}")


if __name__ == "__main__":
    main()
