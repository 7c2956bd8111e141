"""How a transformer sees text: its own tokeniser's pieces, with the question and passage in one row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ansptr.store.files import Array
from ansptr.text.tokens import PADDING, Tokens
from ansptr.vocabulary.features import Inputs, Layout
from ansptr.vocabulary.vectors import encode_pieces, load_tokenizer

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MAX_QUESTION_PIECES = 124  # what a window and the markers leave of 512 positions
PIECE_LAYOUT: Layout = {
    "ids": ((None, None), "int32"),
    "segments": ((None, None), "int32"),
    "mask": ((None, None), "bool"),
    "passage_places": ((None, None), "int32"),
    "passage_mask": ((None, None), "bool"),
}
_SHARED_PIECE_PENALTY = 4.0


@dataclass(frozen=True)
class PieceVocabulary:
    """A row is `opening`, the question, `between`, the passage, `closing`."""

    folder: Path
    opening: list[int]
    between: list[int]
    closing: list[int]

    def split(self, texts: Sequence[str]) -> Tokens:
        """Ids are the tokeniser's plus one, as 0 is our padding."""
        encodings = encode_pieces(self._tokenizer, texts, offsets=True)
        # A tokeniser may drop every character of a text, which still needs a place to point at.
        ids = [encoding.ids or self.closing for encoding in encodings]
        spans = [encoding.offsets or [(0, 1)] * len(self.closing) for encoding in encodings]
        return Tokens(
            [],
            np.fromiter(chain.from_iterable(ids), np.int32) + 1,
            np.array(list(chain.from_iterable(spans)), np.int32).reshape(-1, 2),
            np.cumsum([0, *map(len, ids)]),
        )

    def featurize(self, passage: Array, question: Array) -> Inputs:
        """`passage` and `question` are (batch, piece) ids from `split`, padded on the right."""
        question = question[:, :MAX_QUESTION_PIECES]
        opening, between, closing = (
            np.tile(np.array(markers, np.int32) + 1, (len(passage), 1))
            for markers in (self.opening, self.between, self.closing)
        )
        head = np.hstack([opening, question, between])
        row = np.hstack([head, passage, closing])
        padding_last = np.argsort(row == PADDING, axis=1, kind="stable")
        row = np.take_along_axis(row, padding_last, axis=1)[:, : (row != PADDING).sum(1).max()]
        passage_start = (head != PADDING).sum(1, keepdims=True)
        places = (passage_start + np.arange(passage.shape[1])) * (passage != PADDING)
        return {
            "ids": np.maximum(row - 1, 0),
            "segments": (np.arange(row.shape[1]) >= passage_start).astype(np.int32),
            "mask": row != PADDING,
            "passage_places": places.astype(np.int32),
            "passage_mask": passage != PADDING,
        }

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        tokenizer = load_tokenizer(self.folder)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        return tokenizer


def piece_holding(pieces: Array, offsets: Array) -> Array:
    """For each character offset, its place among a text's piece spans."""
    return np.asarray(np.minimum(pieces[:, 1].searchsorted(offsets, side="right"), len(pieces) - 1))


def word_logits(logits: Array, pieces: Array, words: Array) -> Array:
    """(2, piece) logits to (2, word), given both's spans, so that answers are whole words."""
    firsts = piece_holding(pieces, words[:, 0])
    # Of the words that share a piece, such as the two of `).`, the first gets its probability.
    shares = np.diff(firsts, prepend=-1) == 0
    return np.asarray(np.logaddexp.reduceat(logits, firsts, axis=1) - _SHARED_PIECE_PENALTY * shares)
