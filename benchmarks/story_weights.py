"""Fit the weights that `ansptr/choice/story.py` starts from, with `compact` as it is.

python benchmarks/story_weights.py mc160.train.tsv mc500.train.tsv
"""

import sys
from pathlib import Path

import numpy as np

from ansptr.choice.cross_encoder import CrossEncoder
from ansptr.choice.pairs import IN_TRAINING, text_pair
from ansptr.choice.story import WEIGHTS, StorySigns, fit_weights
from ansptr.formats.read import read_dataset
from ansptr.store.builtin import COMPACT


def main(files: list[Path]) -> None:
    examples, encoder = [e for file in files for e in read_dataset(file).examples], CrossEncoder.load()
    signs = [
        np.column_stack(
            [own, encoder.score(text_pair(example, text, IN_TRAINING) for text in example.candidates)]
        )
        for example, own in zip(examples, StorySigns(COMPACT)(examples), strict=True)
    ]
    print(tuple(fit_weights(signs, examples, np.zeros(len(WEIGHTS)), strength=0.5).round(2).tolist()))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
