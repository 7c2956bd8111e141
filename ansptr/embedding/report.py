"""Look into a file of vectors."""

from collections.abc import Sequence
from pathlib import Path

from ansptr.embedding.scores import analogy_score, similarity_score
from ansptr.embedding.settings import COMMONEST, TOP_K
from ansptr.embedding.space import Space
from ansptr.errors import InputError
from ansptr.formats.word_tests import read_analogies, read_ratings
from ansptr.store.files import Json
from ansptr.store.outputs import check_output, is_our_png


def report_on(
    file: Path,
    words: Sequence[str] = (),
    *,
    pairs: bool = False,
    plot: Path | None = None,
    font: Path | None = None,
    similarity: Sequence[Path] = (),
    analogies: Path | None = None,
    top_k: int = TOP_K,
    commonest: int | None = None,
    limit: int | None = None,
    dimension: int | None = None,
    overwrite: bool = False,
) -> Json:
    if font and not plot:
        raise InputError("--font is for --plot")
    if commonest and not (plot or pairs):
        raise InputError("--commonest is for --pairs and --plot")
    if plot:
        if plot.suffix.lower() != ".png":
            raise InputError(f"{plot}: the picture's name must end in .png")
        inputs = filter(None, (file, font, analogies, *similarity))
        check_output(plot, is_our_png, inputs=inputs, overwrite=overwrite)
    # Read first, as they are small and the vectors may take a minute.
    ratings = {str(path): read_ratings(path) for path in similarity}
    questions = read_analogies(analogies) if analogies else None
    space = Space.read(file, dimension, limit)
    common = space.commonest(commonest or COMMONEST)
    report = space.summary()
    if words:
        report["neighbours"] = {word: space.neighbours(word, top_k) for word in words}
    if pairs:
        report["pairs"] = common.closest_pairs(top_k)
    if ratings:
        report["similarity"] = {name: similarity_score(space, rows) for name, rows in ratings.items()}
    if questions:
        report["analogies"] = analogy_score(space, questions)
    if plot:
        from ansptr.embedding.plot import draw_words

        draw_words(common, plot, font)
    return report
