"""What gives a reader its logits: one network, or several together."""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from ansptr.inference.logits import joined_size, passage_logits, two_sided_size
from ansptr.inference.network import Network
from ansptr.scoring.calibration import Calibration
from ansptr.storage import Array
from ansptr.tensors.features import featurize
from ansptr.tensors.lexicon import Lexicon
from ansptr.tensors.piece_lexicon import PieceLexicon, word_logits
from ansptr.text.tokens import Tokens


class Round(NamedTuple):
    """The questions that are read together."""

    texts: list[str]
    tokens: Tokens
    pairs: list[tuple[int, int]]  # each question and its context, in `texts`


class Traits(NamedTuple):
    """How a pointer's logits are to be read."""

    max_answer_tokens: int
    has_null: bool
    calibration: Calibration = Calibration()
    is_slow: bool = False


class Pointer(Protocol):
    @property
    def traits(self) -> Traits: ...

    def logits(self, asked: Round, abstain: bool) -> list[Array]:
        """(2, token) start and end logits over each pair's context."""


@dataclass(frozen=True)
class NetworkPointer:
    network: Network
    lexicon: Lexicon | PieceLexicon
    traits: Traits

    def logits(self, asked: Round, abstain: bool) -> list[Array]:
        words = asked.tokens
        if isinstance(self.lexicon, Lexicon):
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

    members: list[Pointer]
    traits: Traits = field(init=False)

    def __post_init__(self) -> None:
        lengths, nulls, calibrations, slow = zip(*(member.traits for member in self.members), strict=True)
        self.traits = Traits(max(lengths), all(nulls), Calibration(*np.mean(calibrations, axis=0)), any(slow))

    def logits(self, asked: Round, abstain: bool) -> list[Array]:
        each = (member.logits(asked, abstain) for member in self.members)
        return [np.mean(logits, axis=0) for logits in zip(*each, strict=True)]
