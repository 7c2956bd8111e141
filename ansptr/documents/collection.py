"""The Python interface for asking files, folders and texts."""

import os
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from ansptr.choice.faq_matcher import built_in_cross_encoder
from ansptr.choice.ranker import Matched
from ansptr.documents.answers import Candidate, best_answers
from ansptr.documents.confidence import confidences
from ansptr.documents.derived import Derived
from ansptr.documents.files import readable
from ansptr.documents.finding import Finding, Source, finding_of, finding_of_entry
from ansptr.documents.index import Hit, Index
from ansptr.documents.library import Changes, Library, Text
from ansptr.documents.notices import Progress
from ansptr.documents.questions import Question
from ansptr.documents.search import Match, candidates, rerank
from ansptr.errors import InputError
from ansptr.progress import log
from ansptr.span.reader import Reader
from ansptr.text.tokens import MAX_QUESTION_TOKENS, tokenize, unreadable

PASSAGES = 5

Where = Mapping[str, Any]
Model = Reader | str | Path | None


class Documents:
    """Documents and their search index. Keep one to ask many questions; threads may share it."""

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]] = (),
        texts: Iterable[Text] = (),
        reader: Model = None,
        progress: Progress | None = None,
    ) -> None:
        self._loading, self._deriving, self._last_derived = threading.Lock(), threading.Lock(), Derived()
        self.reader = reader if isinstance(reader, Reader | None) else Reader.load(reader)
        self._library = Library([Path(path) for path in paths], list(texts), progress)
        if not self._with_index(lambda index: len(self._derived(index).faqs) + index.size()):
            raise InputError("there is no text to read")

    @classmethod
    def load(
        cls,
        *paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        reader: Model = None,
        progress: Progress | None = None,
    ) -> Self:
        """Index these files and folders, or a list of them. `progress` gets (files read, files to read)."""
        flat = [path for each in paths for path in ([each] if isinstance(each, str | os.PathLike) else each)]
        return cls(flat, (), reader, progress)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        metadata: Iterable[Mapping[str, Any]] | None = None,
        *,
        reader: Model = None,
    ) -> Self:
        """Index texts in memory. Each one's `metadata` comes back with its answers."""
        texts = [texts] if isinstance(texts, str) else list(texts)
        each: list[Mapping[str, Any]] = [{}] * len(texts) if metadata is None else list(metadata)
        if len(each) != len(texts) or not all(isinstance(one, Mapping) for one in each):
            raise InputError(f"metadata must be a list with one dict for each of the {len(texts)} texts")
        if wrong := [i for i, text in enumerate(texts) if not isinstance(text, str)]:
            raise InputError(f"text {wrong[0]} is a {type(texts[wrong[0]]).__name__}, not a string")
        return cls((), [Text(f"<text {i}>", text, each[i]) for i, text in enumerate(texts)], reader)

    @property
    def skipped(self) -> dict[str, str]:
        """{file: why it, or a part of it, was not read}"""
        return self._library.skipped

    def sources(self) -> list[Source]:
        library = self._library
        return sorted(
            Source(library.source(file.path), file.title, file.passages, library.metadata.get(file.path, {}))
            for file in self._with_index(Index.files)
            if file.passages
        )

    def text(self, source: str | os.PathLike[str]) -> str:
        """An indexed document as a reader sees it. A finding's text is at its `document_offset`."""
        paths = self._library.paths_of(os.fspath(source))
        for _ in range(2):
            hits = self._with_index(lambda index: [hit for path in paths for hit in index.passages_of(path)])
            if not hits or self._library.is_untouched(hits[0].file):
                break
            self.refresh()
        if not hits:
            raise InputError(f"{os.fspath(source)}: is not among the documents")
        return "".join(passage.lead + passage.text for passage in (hit.passage for hit in hits))

    def refresh(self, progress: Progress | None = None) -> Changes:
        """Read the files that are new or have changed, and forget those that are gone."""
        changes = self._library.refresh(progress)
        self._with_index(self._derived)
        return changes

    def add_vectors(self) -> bool:
        """Give every passage its sentence vector, however many there are. Whether search now uses them."""
        return bool(self._with_index(lambda index: self._derived(index, at_any_cost=True)).vectors)

    def ask(
        self,
        question: str,
        top_k: int = 1,
        *,
        passages: int = PASSAGES,
        min_score: float = 0,
        where: Where | None = None,
    ) -> list[Finding]:
        """The best answers in the passages that match best, among the documents that `where` allows."""
        _check_counts(top_k=top_k, passages=passages)
        matches, library = self.search(question, passages, where), self._library
        found = self.read(matches) if matches else iter(())
        answers = list(islice(found, min(top_k + 1, sys.maxsize)))  # the next one's margin counts
        findings = []
        for answer, score in zip(answers[:top_k], confidences(answers), strict=False):
            path = answer.match.hit.file.path
            findings.append(finding_of(answer, score, library.source(path), library.metadata.get(path, {})))
        for entry, hit in self._match(question, top_k, where):
            findings.append(finding_of_entry(entry, hit, library.source(hit.file.path)))
        findings.sort(key=lambda finding: (not finding.is_likely, -finding.score))
        return [finding for finding in findings if finding.score >= min_score][:top_k]

    def rank(self, question: str, top_k: int = 1) -> list[Matched]:
        """The best answers of the FAQs alone, as a `Ranker` gives them."""
        _check_counts(top_k=top_k)
        found = [entry for entry, _ in self._match(question, top_k, None)]
        return sorted(found, key=lambda entry: -entry.score)[:top_k]

    def ask_batch(
        self,
        questions: Iterable[str],
        top_k: int = 1,
        *,
        passages: int = PASSAGES,
        min_score: float = 0,
        where: Where | None = None,
    ) -> list[list[Finding]]:
        """`ask` for each question. One that cannot be read is logged, and gets an empty list."""
        _check_counts(top_k=top_k, passages=passages)
        if isinstance(questions, str):
            raise InputError("ask_batch takes a list of questions; ask takes one")
        results: list[list[Finding]] = []
        for position, question in enumerate(questions):
            if problem := question_problem(question):
                log.warning("Question %d has no answer: %s", position, problem)
                results.append([])
            else:
                results.append(self.ask(question, top_k, passages=passages, min_score=min_score, where=where))
        return results

    def search(self, question: str, passages: int = PASSAGES, where: Where | None = None) -> list[Match]:
        """The passages that `ask` reads, the best first."""
        text, library = _tidied(question), self._library

        def find(index: Index) -> list[Match]:
            if not index.size():
                return []
            vectors = self._derived(index).vectors
            return candidates(Question.of(text, index), index, passages, library.paths_where(where), vectors)

        found = self._with_index(find)
        if not all(map(library.is_untouched, {match.hit.file for match in found})):
            self.refresh()
            found = self._with_index(find)
        return rerank(found, passages, built_in_cross_encoder())[:passages] if found else []

    def read(self, matches: list[Match]) -> Iterator[Candidate]:
        """The answers in what `search` found, the best first."""
        with self._loading:
            self.reader = self.reader or Reader.load()
        return best_answers(matches, self._around, self.reader, built_in_cross_encoder())

    def _match(self, question: str, count: int, where: Where | None) -> Iterator[tuple[Matched, Hit]]:
        """The best of each FAQ. Positions count through all of them."""
        text, library, before = _tidied(question), self._library, 0
        faqs = self._with_index(self._derived).faqs
        files = self._with_index(lambda index: index.files_by_id([faq.file_id for faq in faqs]))
        if len(files) < len(faqs) or not all(map(library.is_untouched, files.values())):
            self.refresh()
            faqs = self._with_index(self._derived).faqs
        paths = library.paths_where(where) if faqs else None
        for faq in faqs:
            for entry, hit in faq.best(text, count) if paths is None or faq.path in paths else ():
                yield replace(entry, position=before + entry.position), hit
            before += len(faq.matcher.entries.answers)

    def _derived(self, index: Index, at_any_cost: bool = False) -> Derived:
        with self._deriving:
            self._last_derived = self._last_derived.updated(index, at_any_cost)
            return self._last_derived

    def _around(self, hit: Hit, reach: int) -> list[Hit]:
        return self._with_index(lambda index: index.around(hit, reach))

    def _with_index[T](self, use: Callable[[Index], T]) -> T:
        index = self._library.index
        try:
            return use(index)
        except sqlite3.DatabaseError:
            self._library.refresh(damaged=index)
            return use(self._library.index)


def question_problem(question: object) -> str | None:
    """Why a question cannot be asked, if it cannot."""
    if not isinstance(question, str):
        return f"the question is a {type(question).__name__}, not a string"
    if len(question) > 20 * MAX_QUESTION_TOKENS:
        return unreadable(len(question), 1)
    return unreadable(len(tokenize([readable(question)]).ids_of(0)), 1)


def _tidied(question: str) -> str:
    if problem := question_problem(question):
        raise InputError(problem)
    return " ".join(readable(question).split())


def _check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if count < 1:
            raise InputError(f"{name} must be at least 1, not {count}")
