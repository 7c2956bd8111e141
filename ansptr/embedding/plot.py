"""Draw words in a plane, each in a font that has its letters."""

from pathlib import Path
from unicodedata import east_asian_width

import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from ansptr.embedding.space import Space
from ansptr.errors import InputError
from ansptr.progress import log, some_of
from ansptr.store.files import Array
from ansptr.store.outputs import PNG_MARK, new_file

_MOST_WORDS = 2000
_PERPLEXITY = 15
_LABEL = 24  # characters
_FONT_SIZE = 10
_INKED_SHARE = 0.12
_NUDGES = 60  # of a point each


def draw_words(space: Space, path: Path, font: Path | None = None) -> None:
    if len(space.words) > _MOST_WORDS:
        raise InputError(f"a plot holds up to {_MOST_WORDS} words; lower --commonest")
    labels = [word[:_LABEL] for word in space.words]
    fonts = _fonts_for(labels, font)
    if missing := [label for label in labels if label not in fonts]:
        problem = (
            f"no installed font can draw {some_of(missing, 5)}; install one (for Chinese on Debian: "
            "apt install fonts-noto-cjk), or name one with --font"
        )
        if len(missing) > len(labels) / 2:
            raise InputError(problem)
        log.warning("Some words are left out, as %s", problem)

    boxes = np.array([(_width(label), 1.1) for label in labels], np.float32) * _FONT_SIZE
    places = _lay_out(space.directions)
    side = max(400, np.sqrt(boxes.prod(1).sum() / _INKED_SHARE))  # points
    places = _apart(places / (np.ptp(places, axis=0) + 1e-9) * np.float32(side), boxes)
    low, high = (places - boxes).min(0), (places + boxes).max(0)
    figure = Figure(figsize=tuple((high - low) / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set_axis_off()
    for label, (x, y) in zip(labels, places.tolist(), strict=True):
        if label in fonts:
            # Matplotlib would typeset what stands between two dollar signs.
            axes.text(
                x, y, label, font=fonts[label], size=_FONT_SIZE, ha="center", va="center", parse_math=False
            )
    with new_file(path) as file:
        figure.savefig(file, format="png", dpi=110, metadata=PNG_MARK)
    log.info("Wrote %s", path)


def _lay_out(directions: Array) -> Array:
    """(word, 2) places, where similar words are close."""
    tsne = TSNE(perplexity=min(_PERPLEXITY, len(directions) / 3), init="random", random_state=0)
    with threadpool_limits(1):  # on a busy machine, its threads spend a minute waiting for each other
        return np.asarray(tsne.fit_transform(directions))


def _width(label: str) -> float:
    """Roughly, in ems."""
    return 0.2 + sum(1 if east_asian_width(letter) in "WF" else 0.62 for letter in label)


def _apart(places: Array, boxes: Array) -> Array:
    """Nudge overlapping labels the shorter way out, as t-SNE puts near synonyms on one spot."""
    places = places + np.random.default_rng(0).normal(0, 0.1, places.shape).astype(np.float32)
    for _ in range(_NUDGES):
        across, up = (
            (b[:, None] + b) / 2 - np.abs(p[:, None] - p) for p, b in zip(places.T, boxes.T, strict=True)
        )
        first, second = np.nonzero((across > 0) & (up > 0))
        axis = (up[first, second] < across[first, second]).astype(int)
        np.add.at(places, (first, axis), np.sign(places[first, axis] - places[second, axis]))
    return places


def _fonts_for(labels: list[str], chosen: Path | None) -> dict[str, Path]:
    """The first font that has all of a label's letters, for those labels that have one."""
    if chosen and not _letters(chosen):
        raise InputError(f"{chosen}: not a TrueType or OpenType font")
    # Looked for anew, as Matplotlib's own list misses a font installed since its first run.
    installed = sorted(font_manager.findSystemFonts(), key=lambda name: ("regular" not in name.lower(), name))
    fonts: dict[str, Path] = {}
    for path in map(Path, filter(None, [chosen, font_manager.findfont("DejaVu Sans"), *installed])):
        if len(fonts) < len(set(labels)) and "lastresort" not in path.name.lower():  # it has only boxes
            letters = _letters(path)
            fonts = {label: path for label in labels if letters.issuperset(map(ord, label))} | fonts
    return fonts


def _letters(path: Path) -> set[int]:
    try:
        font = FT2Font(str(path))
    except OSError, RuntimeError:
        return set()
    return set(font.get_charmap()) if font.scalable else set()
