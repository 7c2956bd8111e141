"""Convert a file of word vectors into a vector table."""

from pathlib import Path

import numpy as np

from ansptr.formats.word_vectors import read_vectors
from ansptr.vocabulary.vectors import TABLE, WORD_HASHES, WORD_ROWS, Vectors, hash_words


def import_glove(source: Path, folder: Path, dimension: int | None) -> Vectors:
    """Stream the file into `folder`. `dimension` picks one of a zip's several files."""
    hashes = []
    with (folder / TABLE).open("wb") as table:
        for words, values in read_vectors(source, dimension):
            hashes.append(hash_words(words))
            table.write(values.astype("<f2").tobytes())
    sorted_hashes, first_rows = np.unique(np.concatenate(hashes), return_index=True)
    np.save(folder / WORD_HASHES, sorted_hashes)
    np.save(folder / WORD_ROWS, first_rows.astype(np.int32))
    return Vectors(folder, "words", values.shape[1])
