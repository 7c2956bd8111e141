"""The Python interface for asking files and folders."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from ansptr.documents.pages import Page, read_pages
from ansptr.errors import InputError
from ansptr.formats.predictions import Answer
from ansptr.progress import log
from ansptr.span.reader import Reader
from ansptr.text.bm25 import Index
from ansptr.text.passages import passage_spans, sentence_around

# Both were chosen on held-out SQuAD training articles.
PASSAGES = 5
_BM25_WEIGHT = 0.5  # log confidence lost for each point of BM25 below the best passage's


class Passage(NamedTuple):
    page: Page
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]


@dataclass(frozen=True)
class Finding(Answer):
    """An answer in a document. Offsets count in the file's text, or in a PDF page's."""

    source: str
    line: int | None
    page: int | None
    sentence: str
    sentence_start: int
    passage: str = field(repr=False)


class Documents:
    """Files and their search index. Keep one to ask many questions."""

    def __init__(self, pages: Iterable[Page], skipped: dict[str, str] | None = None) -> None:
        self.passages = [Passage(page, *span) for page in pages for span in passage_spans(page.text)]
        self.skipped = skipped if skipped is not None else {}
        for source, reason in self.skipped.items():
            log.warning("Skipped %s: %s", source, reason)
        if not any(passage.text.strip() for passage in self.passages):
            raise InputError("there is no text to read")
        self._index = Index(passage.text for passage in self.passages)
        self.reader: Reader | None = None

    @classmethod
    def load(cls, *paths: str | Path, reader: Reader | None = None) -> Self:
        """Index these files and folders. Without a `reader`, the starter answers."""
        skipped: dict[str, str] = {}
        documents = cls(read_pages(map(Path, paths), skipped), skipped)
        documents.reader = reader
        return documents

    def ask(self, question: str, top_k: int = 1, *, passages: int = PASSAGES) -> list[Finding]:
        """The best answers in the `passages` passages that match the question best."""
        [(findings, problem)] = self._search([question], top_k, passages)
        if problem:
            raise InputError(problem)
        return findings

    def ask_batch(
        self, questions: Sequence[str], top_k: int = 1, *, passages: int = PASSAGES
    ) -> list[list[Finding]]:
        """`ask` for each question. One that cannot be read is logged, and gets an empty list."""
        results = list(self._search(questions, top_k, passages))
        for position, (_, problem) in enumerate(results):
            if problem:
                log.warning("Question %d has no answer: %s", position, problem)
        return [findings for findings, _ in results]

    def retrieve(self, question: str, count: int = PASSAGES) -> list[tuple[Passage, float]]:
        """The best passages, each with the factor that its answers' scores are multiplied by."""
        positions, scores = self._index.search(question, count)
        priors = (math.exp(_BM25_WEIGHT * (score - scores[0])) for score in scores)
        return [(self.passages[i], prior) for i, prior in zip(positions, priors, strict=True)]

    def _search(
        self, questions: Sequence[str], top_k: int, passages: int
    ) -> Iterator[tuple[list[Finding], str | None]]:
        if passages < 1:
            raise InputError(f"passages must be at least 1, not {passages}")
        self.reader = self.reader or Reader.load()
        retrieved = [self.retrieve(question, passages) for question in questions]
        pairs = ((q, p.text) for q, found in zip(questions, retrieved, strict=True) for p, _ in found)
        results = self.reader.stream(pairs, top_k)
        for found in retrieved:
            read = [(passage, prior, next(results)) for passage, prior in found]
            ranked = [(a.score * prior, passage, a) for passage, prior, answers in read for a in answers]
            ranked.sort(key=lambda entry: -entry[0])
            yield list(islice(_distinct(ranked), top_k)), None if ranked else read[0][2].problem


def _distinct(ranked: list[tuple[float, Passage, Answer]]) -> Iterator[Finding]:
    """Passages may overlap; answers may not."""
    taken: list[tuple[Page, int, int]] = []
    for score, passage, answer in ranked:
        page, start, end = passage.page, passage.start + answer.start, passage.start + answer.end
        if any(other is page and start < high and low < end for other, low, high in taken):
            continue
        taken.append((page, start, end))
        low, high = sentence_around(page.text, start, end)
        low = start - len(page.text[low:start].lstrip())
        place = (page.source, page.line_at(start), page.number)
        yield Finding(answer.text, start, end, score, *place, page.text[low:high].rstrip(), low, passage.text)
