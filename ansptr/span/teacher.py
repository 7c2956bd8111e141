"""Another reader's opinion of each training row, for a model to learn from beside the answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from ansptr.progress import progress_bar
from ansptr.span.buckets import NEVER, Row
from ansptr.span.logits import Pairs
from ansptr.span.reader import Reader
from ansptr.store.files import Array
from ansptr.text.tokens import token_holding, tokenize

_ROWS_AT_ONCE = 500
_FAR_ABOVE_NULL = 20.0


def taught(rows: Sequence[Row], teacher: str) -> Iterator[Row]:
    """The rows, with the teacher's logits. It need not have the student's tokeniser."""
    source = Reader.load(teacher).source
    with progress_bar("Asking the teacher", len(rows)) as advance:
        for done in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[done : done + _ROWS_AT_ONCE]
            texts = [text for row in some for text in (row.asked, row.text)]
            words = tokenize(texts)
            # A negative is known to lack the answer, and most are never drawn.
            pairs = [
                (2 * i, 2 * i + 1)
                for i, row in enumerate(some)
                if not row.negative and len(words.ids_of(2 * i + 1))
            ]
            found = source.logits(Pairs(texts, words, pairs), abstain=True)
            by_row = {question // 2: logits for (question, _), logits in zip(pairs, found, strict=True)}
            for i, row in enumerate(some):
                logits = np.full((2, len(row.passage)), NEVER, np.float32)
                if i in by_row:
                    above_null = 0 if source.decoding.has_null else _FAR_ABOVE_NULL
                    in_context = words.spans_of(2 * i + 1) + row.spans[0, 0]
                    _place(by_row[i] + above_null, in_context, row.spans, logits)
                yield row._replace(teacher=logits.astype(np.float16))
            advance(len(some))


def _place(word_logits: Array, words: Array, tokens: Array, logits: Array) -> None:
    """An answer starts at a word's first token, and ends at its last."""
    for side, offsets in enumerate((words[:, 0], words[:, 1] - 1)):
        np.logaddexp.at(logits[side], token_holding(tokens, offsets), word_logits[side])
