"""Whole training runs of match-lstm-paper, beside plain PyTorch on the same tensors.

python benchmarks/train_speed.py TENSORS --epochs 3

Each side is a process of its own. Ours is `train.py`, which also validates, writes checkpoints and exports.
"""

import json
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from measure import ROOT, measure

from ansptr.training.watch import HISTORY


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tensors", type=Path)
    parser.add_argument("--epochs", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model, epochs = Path(scratch, "model"), ("--epochs", arguments.epochs)
        ours = measure(ROOT / "train.py", arguments.tensors, model, "--model", "match-lstm-paper", *epochs)
        history = (model / HISTORY).read_text()
    peer = measure(Path(__file__).with_name("torch_match_lstm.py"), arguments.tensors, *epochs)
    for side, run, lines in (("ansptr", ours, history), ("pytorch", peer, peer.output)):
        entries = [json.loads(line) for line in lines.splitlines()]
        middle = min(entries[:-1], key=lambda entry: abs(entry["epoch"] - arguments.epochs / 2))
        examples, seconds = (entries[-1][key] - middle[key] for key in ("examples", "seconds"))
        print(
            f"{side}: {run.seconds:.0f} s and {run.megabytes:.0f} MiB in all; "
            f"{examples / seconds:.0f} examples/s in the second half"
        )


if __name__ == "__main__":
    main()
