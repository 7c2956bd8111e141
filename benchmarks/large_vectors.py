"""Time and memory of every stage with a generated vector file of GloVe 840B's size.

python benchmarks/large_vectors.py train-v1.1.json dev-v1.1.json

It needs 9 GB of scratch space. The data's words are spread through the file, which is the worst
case for a memory-mapped table.
"""

import tempfile
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from measure import measure

from ansptr.formats.read import read_dataset
from ansptr.text.tokens import tokenize

WORDS, DIMENSION = 2_196_017, 300


def write_vectors(path: Path, real_words: list[str]) -> None:
    chance = np.random.default_rng(0)
    rows = [" ".join(f"{x:.5f}" for x in row) for row in chance.normal(0, 0.4, (1000, DIMENSION))]
    placed = dict(zip(chance.permutation(WORDS).tolist(), real_words, strict=False))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{placed.get(i, f'filler{i}')} {rows[i % len(rows)]}\n" for i in range(WORDS))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    arguments = parser.parse_args()
    contexts = {e.context for path in (arguments.train, arguments.dev) for e in read_dataset(path).examples}
    with tempfile.TemporaryDirectory() as scratch:
        vectors, tokens, tensors, model, output = (
            Path(scratch, name) for name in ("vectors.txt", "tokens", "tensors", "model", "out.json")
        )
        write_vectors(vectors, tokenize(sorted(contexts)).words[1:])
        for stage in (
            ("preprocess", arguments.train, tokens),
            ("midprocess", tokens, tensors, "--vectors", vectors),
            ("train", tensors, model, "--minutes", 0.5),
            ("predict", arguments.dev, output, "--model", model),
        ):
            run = measure("-m", "ansptr", *stage)
            print(f"{stage[0]}: {run.seconds:.0f} s, {run.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
