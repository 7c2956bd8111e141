"""Kill training again and again, and check that it ends as a run that was left alone.

python benchmarks/kills.py TENSORS QUESTIONS --kills 20 --runs 4 [train's options, with --epochs]

The kills are shared among the runs. They come at a random moment of training (SIGKILL, SIGTERM or
Ctrl-C), while a checkpoint is being written, on a full disk, and during the export.
"""

import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from ansptr import Reader
from ansptr.formats.read import read_dataset

MOMENTS = ("checkpoint", "export", "training", "full disk", "training")
_ROOM_ON_DISK = 4096  # bytes a file: enough for the history, not for a checkpoint


def train(tensors: Path, model: Path, options: list[str]) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "ansptr", "train", str(tensors), str(model), *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def kill(run: subprocess.Popen[str], model: Path, moment: str, seconds: float, chance: random.Random) -> str:
    """`seconds` bounds the wait for a random moment. Returns what happened."""

    def wait_until(condition: Callable[[], bool]) -> None:
        while run.poll() is None and not condition():
            time.sleep(0.0002)

    def is_being_written(draft: Path) -> bool:
        try:
            return draft.stat().st_mtime > began  # not what an earlier kill left
        except FileNotFoundError:
            return False

    assert run.stderr
    began = time.time()
    next(line for line in run.stderr if line.startswith("Training"))
    sent = signal.SIGKILL
    if moment == "full disk":
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (_ROOM_ON_DISK, _ROOM_ON_DISK))
        return f"full disk: {run.communicate()[1].splitlines()[-1]}"
    if moment == "training":
        time.sleep(chance.uniform(0, seconds))
        sent = chance.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
    else:
        name = f".{model.name}.checkpoint.npz.draft" if moment == "checkpoint" else f".{model.name}.draft"
        wait_until(lambda: is_being_written(model.with_name(name)))
        time.sleep(chance.uniform(0, 0.1) * (moment == "export"))
    run.send_signal(sent)
    run.communicate()
    if not run.returncode:
        raise SystemExit(f"the run ended before its kill during {moment}; give it more --epochs")
    left = sorted(draft.name for draft in model.parent.glob(".*.draft"))
    return f"{sent.name} during {moment}, leaving {', '.join(left) or 'no draft'}"


def finish(run: subprocess.Popen[str], model: Path, pairs: list[tuple[str, str]]) -> object:
    """The model's answers with their scores."""
    errors = run.communicate()[1]
    if run.returncode or list(model.parent.glob(".*.draft")):
        raise SystemExit(f"the run failed, or left a draft:\n{errors}")
    return Reader.load(model).answer_batch(pairs, top_k=3)


def main() -> None:
    parser = ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("tensors", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--runs", type=int, default=4)
    arguments, options = parser.parse_known_args()
    pairs = [(e.question, e.context) for e in read_dataset(arguments.questions).examples]
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        began = time.monotonic()
        expected = finish(train(arguments.tensors, alone := Path(scratch, "alone"), options), alone, pairs)
        seconds = (time.monotonic() - began) / 3
        moments = np.array_split(list(islice(cycle(MOMENTS), arguments.kills)), arguments.runs)
        for number, of_this_run in enumerate(moments, start=1):
            model = Path(scratch, f"run{number}")
            for moment in sorted(of_this_run, key=lambda moment: (moment != "training", moment == "export")):
                print(
                    kill(train(arguments.tensors, model, options), model, moment, seconds, chance), flush=True
                )
            if finish(train(arguments.tensors, model, options), model, pairs) != expected:
                raise SystemExit(f"run {number}: its answers differ")
            print(f"run {number}: the same answers and scores", flush=True)


if __name__ == "__main__":
    main()
