"""Frozen word vectors, looked up in a memory-mapped table outside the graph."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from ansptr.store.files import Array, map_array

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

TABLE = "table.f16"
WORD_HASHES = "hashes.npy"
WORD_ROWS = "rows.npy"
TOKENIZER = "tokenizer.json"

_ROWS_PER_MAPPING = 50_000
_WORDS_AT_ONCE = 2000  # the tokeniser takes over a kilobyte for each


@dataclass(frozen=True)
class Vectors:
    """`words` has a row a word; `pieces` has a row a word piece; `none` has no table."""

    folder: Path
    kind: Literal["words", "pieces", "none"]
    dimension: int

    def lookup(self, words: Sequence[str]) -> Array:
        """(word, dimension). A word that the table lacks gets zeros."""
        vectors = np.zeros((len(words), self.dimension), np.float32)
        if self.kind == "words":
            rows = self._word_rows(words)
            vectors[rows >= 0] = self._read(rows[rows >= 0])
        elif self.kind == "pieces":
            pieces = self._piece_rows(words)
            counts = np.array([len(rows) for rows in pieces])
            table = self._read(np.fromiter(chain.from_iterable(pieces), np.int64))
            firsts = counts.cumsum() - counts
            for place in range(counts.max(initial=0)):
                vectors[counts > place] += table[firsts[counts > place] + place]
            vectors /= np.sqrt(np.maximum(counts, 1))[:, None]
        return vectors

    def _word_rows(self, words: Sequence[str]) -> Array:
        from ansptr.text.words import plain  # late, as NLTK is slow to import

        hashes, table_rows = map_array(self.folder / WORD_HASHES), map_array(self.folder / WORD_ROWS)
        rows = np.full(len(words), -1)
        for respell in (str, str.lower, plain):
            missing = np.flatnonzero(rows < 0)
            wanted = hash_words([respell(words[i]) for i in missing.tolist()])
            places = hashes.searchsorted(wanted).clip(max=len(hashes) - 1)
            rows[missing] = np.where(hashes[places] == wanted, table_rows[places], -1)
        return rows

    def _piece_rows(self, words: Sequence[str]) -> list[list[int]]:
        parts = (words[i : i + _WORDS_AT_ONCE] for i in range(0, len(words), _WORDS_AT_ONCE))
        return [each.ids for part in parts for each in encode_pieces(self._tokenizer, part, offsets=False)]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return load_tokenizer(self.folder)

    def _read(self, rows: Array) -> Array:
        # Mapped anew for each stretch, so that the pages of a large table do not stay resident.
        found = np.empty((len(rows), self.dimension), np.float16)
        stretches = rows // _ROWS_PER_MAPPING
        for stretch in np.unique(stretches):
            table = np.memmap(self.folder / TABLE, "<f2", "r").reshape(-1, self.dimension)
            found[stretches == stretch] = table[rows[stretches == stretch]]
        return found


def load_tokenizer(folder: Path) -> Tokenizer:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    # The file may store both, as sentence-transformers' do. A word would then be mostly padding.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def encode_pieces(tokenizer: Tokenizer, texts: Sequence[str], offsets: bool) -> list[Encoding]:
    encode = tokenizer.encode_batch if offsets else tokenizer.encode_batch_fast
    # `tokenizers` refuses lone surrogates, which JSON can hold.
    return list(encode([text.encode(errors="replace").decode() for text in texts], add_special_tokens=False))


def hash_words(words: Sequence[str]) -> Array:
    """Sorted hashes index millions of words with no time or memory spent on loading them."""
    encoded = (word.encode(errors="surrogatepass") for word in words)
    return np.frombuffer(b"".join(hashlib.blake2b(w, digest_size=8).digest() for w in encoded), "<u8")


def unit_length(vectors: Array) -> Array:
    """Along the last axis. A vector of zeros stays so."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6))
