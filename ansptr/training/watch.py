"""What a run leaves for a person to follow: its history, a plot, and TensorBoard's logs."""

import json
import re
import time
from importlib.util import find_spec
from pathlib import Path

from ansptr.errors import InputError
from ansptr.store.files import Json
from ansptr.store.manifests import Scores
from ansptr.store.outputs import beside, check_output, new_file
from ansptr.training.checkpoint import RunState

HISTORY, PLOT = "history.jsonl", "history.png"
SCORE_NAMES = {
    "exact_match": "EM",
    "exact": "EM",
    "f1": "F1",
    "accuracy": "accuracy",
    "map": "MAP",
    "mrr": "MRR",
}
_LOGS, _EVENTS = "{}.logs", ".ansptr"
_ENTRY = re.compile(rb'{"step": \d+, "epoch": [^,]+, "examples": \d+, "seconds": ')
_PLOT_SECONDS = 30


def score_text(key: str, value: float) -> str:
    return f"{value:.3f}" if key in ("map", "mrr") else f"{value:.1f}"


def scores_in(entry: Json) -> Scores:
    return {key: float(entry[key]) for key in SCORE_NAMES if key in entry}


def scores_text(entry: Json) -> str:
    return ", ".join(
        f"{SCORE_NAMES[key]} {score_text(key, value)}" for key, value in scores_in(entry).items()
    )


def check_logs(output: Path, overwrite: bool) -> None:
    """Somebody else's logs may have that name, and even those files' names."""
    folder = beside(output, _LOGS)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: exists and is not a folder; name another output")
    for name in (HISTORY, PLOT):
        check_output(folder / name, lambda _: _is_our_history(folder / HISTORY), overwrite=overwrite)


def _is_our_history(path: Path) -> bool:
    return path.is_file() and all(_ENTRY.match(line) for line in path.read_bytes().splitlines())


class Watcher:
    """Keeps `MODEL.logs` up to date."""

    def __init__(self, output: Path, metric: str, state: RunState) -> None:
        self.folder = beside(output, _LOGS)
        self.metric = metric
        self.next_plot = time.monotonic() + _PLOT_SECONDS
        self.board = None
        for events in self.folder.glob(f"events.out.tfevents.*{_EVENTS}"):
            events.unlink()  # they may run past the checkpoint, from which they are written anew
        self.sent_losses = self.sent_scores = 0
        if find_spec("tensorboard"):
            import tensorflow as tf

            self.board = tf.summary.create_file_writer(str(self.folder), filename_suffix=_EVENTS)
        self.update(state)

    def update(self, state: RunState) -> None:
        write_history(state, self.folder)
        if self.board:
            self._send(state)
        if time.monotonic() > self.next_plot:
            draw_history(state, self.metric, self.folder)
            self.next_plot = time.monotonic() + _PLOT_SECONDS

    def finish(self, state: RunState) -> list[Path]:
        """The files that a model keeps."""
        self.next_plot = 0
        self.update(state)
        return [self.folder / HISTORY, self.folder / PLOT]

    def _send(self, state: RunState) -> None:
        import tensorflow as tf

        assert self.board
        with self.board.as_default():
            for step, loss in state.losses[self.sent_losses :]:
                tf.summary.scalar("loss", loss, step)
            for entry in state.history[self.sent_scores :]:
                for key, value in scores_in(entry).items():
                    tf.summary.scalar(f"validation/{key}", value, entry["step"])
        self.board.flush()
        self.sent_losses, self.sent_scores = len(state.losses), len(state.history)


def write_history(state: RunState, folder: Path) -> None:
    with new_file(folder / HISTORY) as file:
        file.write("".join(f"{json.dumps(entry)}\n" for entry in state.history).encode())


def draw_history(state: RunState, metric: str, folder: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3))
    figure.subplots_adjust(0.08, 0.16, 0.98, 0.95, wspace=0.25)
    left, right = figure.subplots(1, 2, sharex=True)
    left.plot([step for step, _ in state.losses], [loss for _, loss in state.losses])
    left.set(xlabel="step", ylabel="training loss")
    right.plot([e["step"] for e in state.history], [e[metric] for e in state.history], "o-", color="C1")
    right.set(xlabel="step", ylabel=f"validation {SCORE_NAMES[metric]}")
    with new_file(folder / PLOT) as file:
        figure.savefig(file, format="png")
