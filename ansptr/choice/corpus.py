"""Tokenised choice questions. Each distinct sentence, question, candidate and list is there once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ansptr.formats.example import Example, Gold
from ansptr.store.files import Array, read_json, write_json
from ansptr.text.passages import sentence_ends
from ansptr.text.token_files import load_tokens, save_tokens
from ansptr.text.tokens import Tokens, tokenize, unreadable

MAX_STORY_CHARACTERS = 1_000_000


class Choice(NamedTuple):
    """Its numbers are places in the corpus' texts, except `options`, which is in its lists."""

    id: str
    article: str
    question: int
    story: list[int]
    options: int
    right: list[int]

    @property
    def passage(self) -> object:
        """What may not be in both training and validation."""
        return tuple(self.story) or self.question


@dataclass(frozen=True)
class Choices:
    texts: list[str]
    tokens: Tokens
    lists: list[Array]
    examples: list[Choice]

    @classmethod
    def of(cls, examples: Sequence[Example], split: Callable[[list[str]], Tokens] = tokenize) -> Self:
        texts: dict[str, int] = defaultdict(count().__next__)
        lists: dict[tuple[str, ...], int] = defaultdict(count().__next__)

        @cache
        def sentences(line: str) -> list[int]:
            cuts = pairwise([0, *sentence_ends(line), len(line)])
            return [texts[sentence] for start, end in cuts if (sentence := line[start:end].strip())]

        rows = [
            Choice(
                e.id,
                e.article,
                texts[e.question],
                [sentence for line in e.context.splitlines() for sentence in sentences(line)],
                lists[e.candidates],
                list(dict.fromkeys(texts[answer.text] for answer in e.answers)),
            )
            for e in examples
        ]
        numbered = [np.array([texts[text] for text in candidates], np.int32) for candidates in lists]
        return cls(list(texts), split(list(texts)), numbered, rows)

    def as_examples(self, rows: Sequence[Choice]) -> list[Example]:
        candidates = cache(lambda options: tuple(self.texts[i] for i in self.lists[options]))
        return [
            Example(
                row.id,
                self.texts[row.question],
                "\n".join(self.texts[i] for i in row.story),
                tuple(Gold(self.texts[i]) for i in row.right),
                candidates=candidates(row.options),
            )
            for row in rows
        ]

    def answers_seen(self) -> list[int]:
        """The candidates of a question that lists none."""
        return list(dict.fromkeys(text for row in self.examples for text in row.right))

    def is_faq_entry(self, row: Choice) -> bool:
        return not (row.story or len(self.lists[row.options]))

    def faq(self) -> dict[str, list[str]]:
        """Every answer seen, with the questions of its FAQ entries."""
        questions: dict[int, dict[str, None]] = {answer: {} for answer in self.answers_seen()}
        for row in filter(self.is_faq_entry, self.examples):
            for answer in row.right:
                questions[answer][self.texts[row.question]] = None
        return {self.texts[answer]: list(asked) for answer, asked in questions.items()}

    def save(self, folder: Path) -> None:
        save_tokens(self.texts, self.tokens, folder)
        write_json(folder / "lists.json", [candidates.tolist() for candidates in self.lists])
        write_json(folder / "examples.json", self.examples)

    @classmethod
    def load(cls, folder: Path) -> Self:
        lists = [np.array(candidates, np.int32) for candidates in read_json(folder / "lists.json")]
        return cls(*load_tokens(folder), lists, [Choice(*row) for row in read_json(folder / "examples.json")])


def unrankable(example: Example, question_tokens: int) -> str | None:
    """Why a question's candidates cannot be ranked, if they cannot."""
    if len(example.context) > MAX_STORY_CHARACTERS:
        return f"the story is over the limit of {MAX_STORY_CHARACTERS:,} characters"
    return unreadable(question_tokens, context_tokens=1)
