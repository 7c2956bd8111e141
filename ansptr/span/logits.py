"""What gives a reader its logits: one network, or several together."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from ansptr.runtimes.network import Network
from ansptr.span.batched import passage_logits
from ansptr.span.calibration import Calibration
from ansptr.store.files import Array
from ansptr.text.tokens import Tokens
from ansptr.vocabulary.stored import Vocabulary


class Pairs(NamedTuple):
    """The questions that are read together."""

    texts: list[str]
    tokens: Tokens
    pairs: list[tuple[int, int]]  # each question and its context, in `texts`


class Decoding(NamedTuple):
    """How a source's logits are to be read."""

    max_answer_tokens: int
    has_null: bool
    calibration: Calibration = Calibration()
    is_slow: bool = False
    splits_values: bool = False  # its training answers were often a part of a date or a code


class LogitSource(Protocol):
    @property
    def decoding(self) -> Decoding: ...

    def logits(self, asked: Pairs, abstain: bool) -> list[Array]:
        """(2, token) start and end logits over each pair's context."""


@dataclass(frozen=True)
class NetworkLogits:
    network: Network
    vocabulary: Vocabulary
    decoding: Decoding

    def logits(self, asked: Pairs, abstain: bool) -> list[Array]:
        words, tokens = asked.tokens, self.vocabulary.encode(asked.texts, asked.tokens)
        ids = [(tokens.ids_of(question), tokens.ids_of(context)) for question, context in asked.pairs]
        found = passage_logits(self.network, self.vocabulary, tokens.words, ids)
        return [
            self.vocabulary.word_logits(logits, tokens.spans_of(context), words.spans_of(context))
            for logits, (_, context) in zip(found, asked.pairs, strict=True)
        ]


@dataclass(frozen=True)
class Uncalibrated:
    source: LogitSource

    @property
    def decoding(self) -> Decoding:
        return self.source.decoding._replace(calibration=Calibration())

    def logits(self, asked: Pairs, abstain: bool) -> list[Array]:
        return self.source.logits(asked, abstain)


@dataclass
class Ensemble:
    """Multiplies its members' probabilities, and takes the root so that scores keep their scale."""

    members: list[LogitSource]
    decoding: Decoding = field(init=False)

    def __post_init__(self) -> None:
        lengths, nulls, calibrations, slow, splits = zip(
            *(each.decoding for each in self.members), strict=True
        )
        calibration = Calibration(*np.mean(calibrations, axis=0))
        self.decoding = Decoding(max(lengths), all(nulls), calibration, any(slow), any(splits))

    def logits(self, asked: Pairs, abstain: bool) -> list[Array]:
        each = (member.logits(asked, abstain) for member in self.members)
        return [np.mean(logits, axis=0) for logits in zip(*each, strict=True)]
