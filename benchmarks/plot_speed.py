"""Draw F1 against speed, from the lines that predict_speed.py printed.

python benchmarks/plot_speed.py results.jsonl docs/speed.png --published CHECKPOINT=F1...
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
    parser.add_argument("--published", nargs="*", default=[], help="the peers' F1, as they are only timed")
    arguments = parser.parse_args()
    published = dict(entry.split("=") for entry in arguments.published)
    rows = [json.loads(line) for line in arguments.results.read_text().splitlines()]
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for label, marker, is_peer in (("ansptr", "o", False), ("PyTorch, with its published F1", "s", True)):
        points = {
            Path(row["name"]).name: (row["questions/s"], float(published.get(row["name"]) or row["f1"]))
            for row in rows
            if (row["name"] in published) == is_peer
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
