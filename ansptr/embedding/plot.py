"""Draw words in a plane, each in a font that has its letters."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from ansptr.embedding.space import Space
from ansptr.embedding.tsne import lay_out
from ansptr.errors import InputError
from ansptr.progress import log, some_of
from ansptr.storage import new_file

_MOST_WORDS = 2000
_LABEL = 24  # characters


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

    places = lay_out(space.directions)
    side = max(6, 0.65 * len(labels) ** 0.5)
    figure = Figure(figsize=(side, side))
    axes = figure.add_axes((0.01, 0.01, 0.98, 0.98))
    axes.set_axis_off()
    axes.scatter(*places.T, s=4)
    for label, place in zip(labels, places.tolist(), strict=True):
        if label in fonts:
            # Matplotlib would typeset what stands between two dollar signs.
            axes.annotate(
                label, place, (2, 2), textcoords="offset points", font=fonts[label], parse_math=False
            )
    with new_file(path) as file:
        figure.savefig(file, format="png", dpi=110)


def _fonts_for(labels: list[str], chosen: Path | None) -> dict[str, Path]:
    """The first font that has all of a label's letters, for those labels that have one."""
    fonts: dict[str, Path] = {}
    for path, letters in _fonts(chosen):
        fonts = {label: path for label in labels if letters.issuperset(map(ord, label))} | fonts
        if fonts.keys() >= set(labels):
            break
    return fonts


def _fonts(chosen: Path | None) -> Iterator[tuple[Path, set[int]]]:
    if chosen:
        if not (letters := _letters(chosen)):
            raise InputError(f"{chosen}: not a TrueType or OpenType font")
        yield chosen, letters
    # Looked for anew, as Matplotlib's own list misses a font installed since its first run.
    installed = sorted(font_manager.findSystemFonts(), key=lambda name: ("regular" not in name.lower(), name))
    for path in map(Path, [font_manager.findfont("DejaVu Sans"), *installed]):
        if "lastresort" not in path.name.lower():  # it has a box for every letter
            yield path, _letters(path)


def _letters(path: Path) -> set[int]:
    try:
        font = FT2Font(str(path))
    except (OSError, RuntimeError):
        return set()
    return set(font.get_charmap()) if font.scalable else set()
