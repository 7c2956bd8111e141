"""Tokenised training examples: the content of a tokens folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from ansptr.formats.example import Example, Gold
from ansptr.formats.locate import locate
from ansptr.store.files import Array, read_json, write_json
from ansptr.text.token_files import load_tokens, save_tokens, tokenize_in_parallel
from ansptr.text.tokens import Tokens, unreadable
from ansptr.training.task import Tally

NO_ANSWER = -1


class _UnusableError(Exception):
    """Why an example is dropped."""


class Labelled(NamedTuple):
    id: str
    article: str
    passage: int  # into the corpus' texts, as is `question`
    question: int
    first: int  # the answer's first and last tokens, or NO_ANSWER
    last: int
    answers: list[str]


@dataclass(frozen=True)
class Corpus:
    texts: list[str]  # each distinct passage and question once
    tokens: Tokens
    examples: list[Labelled]

    def as_examples(self, rows: Sequence[Labelled]) -> list[Example]:
        return [
            Example(
                r.id,
                self.texts[r.question],
                self.texts[r.passage],
                tuple(map(Gold, r.answers)),
                not r.answers,
            )
            for r in rows
        ]

    def save(self, folder: Path) -> None:
        save_tokens(self.texts, self.tokens, folder)
        write_json(folder / "examples.json", self.examples)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*load_tokens(folder), [Labelled(*row) for row in read_json(folder / "examples.json")])


def tokenize_spans(examples: list[Example], tally: Tally) -> Corpus:
    texts = list(dict.fromkeys(text for e in examples for text in (e.context, e.question)))
    tokens = tokenize_in_parallel(texts)
    index = {text: i for i, text in enumerate(texts)}

    kept: list[Labelled] = []
    for example in examples:
        passage, question = index[example.context], index[example.question]
        try:
            if problem := unreadable(len(tokens.ids_of(question)), len(tokens.ids_of(passage))):
                raise _UnusableError(problem)
            first, last, repair = _answer_tokens(example, tokens.spans_of(passage))
        except _UnusableError as reason:
            tally.dropped[str(reason)].append(example.where)
            continue
        if repair:
            tally.repaired[repair] += 1
        answers = [answer.text for answer in example.answers]
        kept.append(Labelled(example.id, example.article, passage, question, first, last, answers))
    return Corpus(texts, tokens, kept)


def _answer_tokens(example: Example, spans: Array) -> tuple[int, int, str | None]:
    """The first and last tokens of the first answer that can be found, and the repair it took."""
    if example.impossible:
        return NO_ANSWER, NO_ANSWER, None
    for answer in example.answers:
        if (found := locate(answer, example.context, example.question)) is None:
            continue
        first = int(spans[:, 1].searchsorted(found[0], side="right"))
        last = int(spans[:, 0].searchsorted(found[1])) - 1
        if first > last:
            continue
        if answer.start is not None and not example.context.startswith(answer.text, answer.start):
            return first, last, "wrong offset, moved to the nearest match"
        if spans[first, 0] < found[0] or spans[last, 1] > found[1]:
            return first, last, "starts or ends inside a token, widened to it"
        return first, last, None
    raise _UnusableError("the answer is not in the context" if example.answers else "no answer given")
