"""How a transformer sees text: its own tokeniser's pieces, with the question and passage in one row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ansptr.store.files import Array
from ansptr.text.tokens import PADDING, Tokens, token_holding
from ansptr.vocabulary.features import Featurizer, Inputs, Layout, Masks
from ansptr.vocabulary.vectors import encode_pieces, load_tokenizer

if TYPE_CHECKING:
    from tokenizers import Tokenizer

POSITIONS = 512
MAX_QUESTION_PIECES = 124  # what a window and the markers leave of those
ROW_LAYOUT: Layout = {
    "ids": ((None, None), "int32"),
    "segments": ((None, None), "int32"),
    "mask": ((None, None), "bool"),
}
PIECE_LAYOUT: Layout = ROW_LAYOUT | {
    "passage_places": ((None, None), "int32"),
    "passage_mask": ((None, None), "bool"),
}
_SHARED_PIECE_PENALTY = 4.0
_CHARACTERS_IN_A_ROW = 16 * POSITIONS  # more than its pieces hold in any prose
_PIECE_COST = 6  # in words that a small network reads


@dataclass(frozen=True)
class PieceVocabulary:
    """A row is `opening`, the question, `between`, the passage, `closing`."""

    is_slow: ClassVar[bool] = True
    kind: ClassVar[str] = "transformer"

    folder: Path
    opening: list[int]
    between: list[int]
    closing: list[int]

    def encode(self, texts: Sequence[str], words: Tokens) -> Tokens:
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

    def first_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """The tokeniser's own ids, for as much of each text as could fit in a row."""
        starts = [
            " ".join(text.split(maxsplit=POSITIONS)[:POSITIONS])[:_CHARACTERS_IN_A_ROW] for text in texts
        ]
        return [each.ids for each in encode_pieces(self._tokenizer, starts, offsets=False)]

    def has_piece(self, word: str) -> bool:
        """Whether the word is common enough to be one piece."""
        return self._tokenizer.token_to_id(word) is not None

    def rows(self, pairs: Sequence[tuple[list[int], list[int]]]) -> Inputs:
        """In `ROW_LAYOUT`, from the `first_ids` of questions and texts. A long text loses its end."""
        heads = [[*self.opening, *question[:MAX_QUESTION_PIECES], *self.between] for question, _ in pairs]
        room = POSITIONS - len(self.closing)
        rows = [[*[*head, *text][:room], *self.closing] for head, (_, text) in zip(heads, pairs, strict=True)]
        places = np.arange(max(map(len, rows)))
        mask, in_head = (places < np.array([[len(each)] for each in lists]) for lists in (rows, heads))
        ids = np.zeros(mask.shape, np.int32)
        ids[mask] = list(chain.from_iterable(rows))
        return {"ids": ids, "segments": (~in_head).astype(np.int32), "mask": mask}

    def word_logits(self, logits: Array, tokens: Array, words: Array) -> Array:
        """So that answers are whole words."""
        firsts = token_holding(tokens, words[:, 0])
        # Of the words that share a piece, such as the two of `).`, the first gets its probability.
        shares = np.diff(firsts, prepend=-1) == 0
        return np.asarray(np.logaddexp.reduceat(logits, firsts, axis=1) - _SHARED_PIECE_PENALTY * shares)

    def row_size(self, question: int, passage: int) -> tuple[int, int]:
        return _PIECE_COST, question + passage

    def featurizer(self, words: Sequence[str]) -> Featurizer:
        return self._featurize

    def _featurize(self, passage: Array, question: Array, masks: Masks | None = None) -> Inputs:
        passage_mask = masks[0] if masks else passage != PADDING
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
        places = (passage_start + np.arange(passage.shape[1])) * passage_mask
        return {
            "ids": np.maximum(row - 1, 0),
            "segments": (np.arange(row.shape[1]) >= passage_start).astype(np.int32),
            "mask": row != PADDING,
            "passage_places": places.astype(np.int32),
            "passage_mask": passage_mask,
        }

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = load_tokenizer(self.folder)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        return tokenizer
