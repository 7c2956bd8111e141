"""How long `ansptr embed` and gensim each need to reach the same quality, on Chinese poems and on English.

python benchmarks/embed_speed.py --poems tang.txt --squad train-v1.1.json dev-v1.1.json \\
    --books cbt_valid.txt cbt_test.txt --ratings wordsim353.tsv simlex999.txt \\
    --analogies questions-words.txt --gensim-python gensim-venv/bin/python

Each side runs with more and more epochs until its vectors reach the goal. A run is timed as a whole
process, from its imports to a written file. ansptr starts from raw text. In gensim's favour, it is
handed the same tokens ready split, in its fastest input mode.
"""

import json
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import mean

from measure import measure

from ansptr.embedding.scores import analogy_score, similarity_score
from ansptr.embedding.space import Space
from ansptr.formats.corpus import read_texts
from ansptr.formats.read import read_dataset
from ansptr.formats.word_tests import read_analogies, read_ratings
from ansptr.runtimes.cores import cores
from ansptr.text.tokens import split

Scores = dict[str, float]

GOALS = {"poems": 0.35, "english": 0.25}  # for the mean of a corpus's scores
EPOCHS = (1, 2, 3, 4, 5, 6, 8)
# The best found for each side, which for gensim is CBOW. Both keep 100 dimensions and a minimum count of 5.
SETTINGS: dict[str, dict[str, dict[str, float]]] = {
    "poems": {"ansptr": {"window": 2}, "gensim": {"sg": 0, "window": 2, "alpha": 0.1}},
    "english": {
        "ansptr": {"window": 8, "subsample": 1e-4},
        "gensim": {"sg": 0, "window": 8, "sample": 1e-4, "alpha": 0.17},
    },
}
KINDS = {
    "numerals": "一二三四五六七八九十百千萬",
    "seasons": "春夏秋冬",
    "directions": "東西南北",
    "colours": "紅綠青白黃紫碧翠朱丹黑",
    "trees": "松柏柳桃梅桂楓槐桐杏梨榆",
    "birds": "雁鶴鶯燕鷗鷺鴉鵲雀鳧鴻",
}
GENSIM = """
import json, sys
from gensim.models import Word2Vec
model = Word2Vec(corpus_file=sys.argv[1], vector_size=100, min_count=5, **json.loads(sys.argv[3]))
model.wv.save_word2vec_format(sys.argv[2])
"""


def kin_found(space: Space) -> Scores:
    """For each kind of n characters, the share of their n - 1 nearest neighbours that are of that kind."""
    return {
        name: mean(other in kind for word in kind for other in space.neighbours(word, len(kind) - 1))
        for name, kind in KINDS.items()
    }


def agreement(space: Space, ratings: list[Path], analogies: Path) -> Scores:
    scores = {path.stem: similarity_score(space, read_ratings(path))["spearman"] for path in ratings}
    return scores | {"analogies": analogy_score(space, read_analogies(analogies))["accuracy"] / 100}


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(line + "\n" for line in lines)


def compare(
    name: str, texts: list[str], score: Callable[[Space], Scores], scratch: Path, python: str
) -> None:
    corpus, tokens = (scratch / f"{name}-{part}.txt" for part in ("corpus", "tokens"))
    write_lines(corpus, (" ".join(text.split()) for text in texts))
    write_lines(tokens, (" ".join(token.lower() for token in split(text)) for text in texts))
    for side, settings in SETTINGS[name].items():
        vectors = scratch / f"{name}-{side}.txt"
        for epochs in EPOCHS:
            options = settings | {"epochs": epochs}
            if side == "ansptr":
                flags = (f"--{option}={value}" for option, value in options.items())
                run = measure("-m", "ansptr", "embed", corpus, vectors, *flags)
            else:
                keywords = json.dumps(options | {"workers": cores()})
                run = measure("-c", GENSIM, tokens, vectors, keywords, python=python)
            scores = score(Space.read(vectors))
            quality = mean(scores.values())
            print(
                f"{name}, {side}, {epochs} epochs: {run.seconds:.1f} s, {run.megabytes:.0f} MiB, "
                f"quality {quality:.3f} ({', '.join(f'{key} {x:.3f}' for key, x in scores.items())}): "
                f"{'REACHES' if quality >= GOALS[name] else 'under'} {GOALS[name]}",
                flush=True,
            )
            if quality >= GOALS[name]:
                break


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--poems", type=Path, required=True, help="one a line, in traditional characters")
    parser.add_argument("--analogies", type=Path, required=True)
    parser.add_argument("--gensim-python", required=True, help="one with gensim, which needs 3.13 or earlier")
    for option in ("--squad", "--books", "--ratings"):
        parser.add_argument(option, type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    passages = dict.fromkeys(e.context for path in arguments.squad for e in read_dataset(path).examples)
    english = [*passages, *read_texts(arguments.books, None)]
    score = partial(agreement, ratings=arguments.ratings, analogies=arguments.analogies)
    print(f"{cores()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        poems = list(read_texts([arguments.poems], None))
        compare("poems", poems, kin_found, Path(scratch), arguments.gensim_python)
        compare("english", english, score, Path(scratch), arguments.gensim_python)


if __name__ == "__main__":
    main()
