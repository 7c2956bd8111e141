"""What gives a reader its logits: one network, or several together."""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from ansptr.runtimes.network import Network
from ansptr.span.batched import joined_size, passage_logits, two_sided_size
from ansptr.span.calibration import Calibration
from ansptr.store.files import Array
from ansptr.text.tokens import Tokens
from ansptr.vocabulary.features import featurize
from ansptr.vocabulary.word_pieces import PieceVocabulary, word_logits
from ansptr.vocabulary.words import WordVocabulary


class Pairs(NamedTuple):
    """The questions that are read together."""

    texts: list[str]
    tokens: Tokens
    pairs: list[tuple[int, int]]  # each question and its context, in `texts`


class Decoding(NamedTuple):
    """How a pointer's logits are to be read."""

    max_answer_tokens: int
    has_null: bool
    calibration: Calibration = Calibration()
    is_slow: bool = False


class LogitSource(Protocol):
    @property
    def decoding(self) -> Decoding: ...

    def logits(self, asked: Pairs, abstain: bool) -> list[Array]:
        """(2, token) start and end logits over each pair's context."""


@dataclass(frozen=True)
class NetworkLogits:
    network: Network
    lexicon: WordVocabulary | PieceVocabulary
    decoding: Decoding

    def logits(self, asked: Pairs, abstain: bool) -> list[Array]:
        words = asked.tokens
        if isinstance(self.lexicon, WordVocabulary):
            ids = [(words.ids_of(question), words.ids_of(context)) for question, context in asked.pairs]
            table = self.lexicon.describe(words.words)
            return passage_logits(self.network, partial(featurize, table), two_sided_size, ids)
        pieces = self.lexicon.split(asked.texts)
        ids = [(pieces.ids_of(question), pieces.ids_of(context)) for question, context in asked.pairs]
        found = passage_logits(self.network, self.lexicon.featurize, joined_size, ids)
        return [
            word_logits(logits, pieces.spans_of(context), words.spans_of(context))
            for logits, (_, context) in zip(found, asked.pairs, strict=True)
        ]


@dataclass
class Ensemble:
    """Multiplies its members' probabilities, and takes the root so that scores keep their scale."""

    members: list[LogitSource]
    decoding: Decoding = field(init=False)

    def __post_init__(self) -> None:
        lengths, nulls, calibrations, slow = zip(*(member.decoding for member in self.members), strict=True)
        self.decoding = Decoding(
            max(lengths), all(nulls), Calibration(*np.mean(calibrations, axis=0)), any(slow)
        )

    def logits(self, asked: Pairs, abstain: bool) -> list[Array]:
        each = (member.logits(asked, abstain) for member in self.members)
        return [np.mean(logits, axis=0) for logits in zip(*each, strict=True)]
