"""Draw F1 against speed, from the lines that predict_speed.py printed.

python benchmarks/plot_speed.py results.jsonl docs/speed.png --f1 NAME=F1...
"""

import json
from argparse import ArgumentParser
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--f1", nargs="*", default=[], help="for what was only timed, as the peers are")
    arguments = parser.parse_args()
    given = dict(entry.split("=") for entry in arguments.f1)
    rows = [json.loads(line) for line in arguments.results.read_text().splitlines()]
    figure = Figure(figsize=(9, 4.5), layout="constrained")
    axes = figure.subplots()
    for label, marker, is_peer in (("ansptr", "o", False), ("PyTorch, with its published F1", "s", True)):
        points = {
            Path(row["name"]).name: (row["questions/s"], float(given.get(row["name"]) or row["f1"]))
            for row in rows
            if ("f1" not in row) == is_peer
        }
        axes.scatter(*zip(*points.values(), strict=True), marker=marker, label=label, zorder=2)
        for name, point in points.items():
            axes.annotate(name, point, xytext=(6, 3), textcoords="offset points", fontsize=9)
    axes.set(xscale="log", xlabel="questions a second, on two CPU cores", ylabel="F1 on SQuAD 1.1 dev")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.margins(x=0.2, y=0.1)
    axes.grid(color="0.9")
    axes.legend(loc="lower left")
    figure.savefig(arguments.picture, dpi=100)


if __name__ == "__main__":
    main()
