"""Draw F1 against speed, from the lines that predict_speed.py printed.

python benchmarks/plot_speed.py results.jsonl docs/speed.png
"""

import json
from argparse import ArgumentParser
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.results.read_text().splitlines()]
    figure = Figure(figsize=(9, 4.5), layout="constrained")
    axes = figure.subplots()
    for label, marker, is_peer in (("ansptr", "o", False), ("ONNX Runtime int8, whole passages", "s", True)):
        points = {Path(r["name"]).name: (r["questions/s"], r["f1"]) for r in rows if r["peer"] == is_peer}
        axes.scatter(*zip(*points.values(), strict=True), marker=marker, label=label, zorder=2)
        for name, point in points.items():
            axes.annotate(name, point, xytext=(6, 3), textcoords="offset points", fontsize=9)
    axes.set(
        xscale="log",
        xlabel=f"questions a second, as a whole process ({rows[0]['cpu']})",
        ylabel=f"F1 on {rows[0]['questions']:,} questions of SQuAD 1.1 dev",
    )
    axes.xaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5)),
        major_formatter=ScalarFormatter(),
        minor_formatter=NullFormatter(),
    )
    axes.margins(x=0.2, y=0.1)
    axes.grid(color="0.9")
    axes.legend(loc="lower left")
    figure.savefig(arguments.picture, dpi=100)


if __name__ == "__main__":
    main()
