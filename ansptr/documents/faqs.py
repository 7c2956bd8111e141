"""The tables of questions and answers among the documents, each with its matcher."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from ansptr.choice.faq_entries import by_answer
from ansptr.choice.faq_matcher import FaqMatcher, best_encoder
from ansptr.choice.ranker import Matched, matched
from ansptr.documents.index import Hit, Index


@dataclass(frozen=True)
class Faq:
    file_id: int
    path: str
    matcher: FaqMatcher
    rows: dict[tuple[str, str], Hit]  # by question and answer

    @classmethod
    def of(cls, index: Index, file_id: int, path: str, earlier: Self | None) -> Self | None:
        """Its matcher is kept in the index. There is none if the file has just been replaced."""
        rows: dict[tuple[str, str], Hit] = {}
        for hit in index.passages_in(file_id, are_entries=True):
            passage = hit.passage
            rows.setdefault((passage.headings[-1], passage.text), hit)
        if not rows:
            return None
        faq, encoder = by_answer(rows), best_encoder()
        name = f"faq, with a {type(encoder).__name__}"
        if stored := index.derived(file_id, name):
            return cls(file_id, path, FaqMatcher.from_bytes(faq, stored, encoder), rows)
        matcher = FaqMatcher.of(faq, encoder, earlier.matcher if earlier else None)
        index.keep_derived(name, {file_id: matcher.to_bytes()})
        return cls(file_id, path, matcher, rows)

    def best(self, question: str, count: int) -> Iterator[tuple[Matched, Hit]]:
        matches = self.matcher.match(question)
        for entry, confidence in matches.best(count):
            found = matched(matches, entry, entry, confidence)
            yield found, self.rows[found.stored_question, found.text]
