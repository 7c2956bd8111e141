"""`ansptr embed` beside gensim's skip-gram: time and quality, on Chinese poems and on English.

python benchmarks/embed_speed.py --poems tang.txt --squad train-v1.1.json dev-v1.1.json \\
    --books cbt_valid.txt cbt_test.txt --ratings wordsim353.tsv simlex999.txt

Each side is timed as a whole process, from its imports to a written file of vectors. ansptr starts
from raw text. In gensim's favour, it is handed the same tokens ready split, in its fastest input mode.
"""

import resource
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from measure import measure

from ansptr.embedding.scores import similarity_score
from ansptr.embedding.settings import SkipGramSettings
from ansptr.embedding.space import Space
from ansptr.formats.corpus import read_texts
from ansptr.formats.read import read_dataset
from ansptr.formats.word_tests import read_ratings
from ansptr.runtimes.cores import cores
from ansptr.text.tokens import split

KINDS = {"numerals": "一二三四五六七八九十百千萬", "seasons": "春夏秋冬"}
NEIGHBOURS = 10
OURS = SkipGramSettings()
GENSIM = f"""
import sys
from gensim.models import Word2Vec
model = Word2Vec(
    corpus_file=sys.argv[1], sg=1, vector_size={OURS.dimension}, window={OURS.window},
    min_count={OURS.min_count}, sample={OURS.subsample}, negative=5, epochs=5, workers=2,
)
model.wv.save_word2vec_format(sys.argv[2])
"""


def kin_found(space: Space) -> str:
    """How many of each kind have another of their kind among their nearest neighbours."""
    figures = []
    for name, kind in KINDS.items():
        known = [word for word in kind if space.find(word) is not None]
        found = sum(bool(set(kind) & space.neighbours(word, NEIGHBOURS).keys()) for word in known)
        figures.append(f"{name} {found}/{len(kind)}")
    return ", ".join(figures)


def agreement(space: Space, ratings: list[Path]) -> str:
    return ", ".join(f"{p.stem} {similarity_score(space, read_ratings(p))['spearman']}" for p in ratings)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(line + "\n" for line in lines)


def children_cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(name: str, texts: list[str], quality: Callable[[Space], str], scratch: Path) -> None:
    corpus, tokens, vectors = (scratch / f"{name}-{part}.txt" for part in ("corpus", "tokens", "vectors"))
    write_lines(corpus, (" ".join(text.split()) for text in texts))
    write_lines(tokens, (" ".join(token.lower() for token in split(text)) for text in texts))
    seconds = {}
    for side, command in {
        "ansptr": ("-m", "ansptr", "embed", corpus),
        "gensim": ("-c", GENSIM, tokens),
    }.items():
        cpu_before = children_cpu_seconds()
        run = measure(*command, vectors)
        cpu, seconds[side] = children_cpu_seconds() - cpu_before, run.seconds
        space = Space.read(vectors)
        print(
            f"{name}, {side}: {run.seconds:.1f} s ({cpu:.0f} CPU s, {run.megabytes:.0f} MiB); "
            f"{len(space.words)} words; {quality(space)}; mean cosine {space.summary()['mean_cosine']}",
            flush=True,
        )
    print(f"{name}: ansptr takes {seconds['ansptr'] / seconds['gensim']:.2f} of gensim's time", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--poems", type=Path, required=True, help="one a line, in traditional characters")
    for option in ("--squad", "--books", "--ratings"):
        parser.add_argument(option, type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    passages = dict.fromkeys(e.context for path in arguments.squad for e in read_dataset(path).examples)
    english = [*passages, *read_texts(arguments.books, None)]
    print(f"{cores()} cores", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        compare("poems", list(read_texts([arguments.poems], None)), kin_found, Path(scratch))
        compare("english", english, partial(agreement, ratings=arguments.ratings), Path(scratch))


if __name__ == "__main__":
    main()
