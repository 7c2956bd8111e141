"""What one server offers: its models, its documents and its feedback file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from ansptr.choice.ranker import Ranked, Ranker
from ansptr.documents.collection import Documents
from ansptr.errors import InputError
from ansptr.progress import log
from ansptr.server.feedback import Feedback
from ansptr.server.schemas import Choice
from ansptr.server.watch import Watcher
from ansptr.server.work import Queue
from ansptr.span.reader import Reader
from ansptr.store.builtin import model_folder
from ansptr.store.folders import read_manifest
from ansptr.store.manifests import ModelManifest


class Service:
    def __init__(
        self, paths: Sequence[Path], models: Sequence[str], feedback: Path | None, log_questions: bool
    ) -> None:
        tasks = {read_manifest(model_folder(model), ModelManifest).task: model for model in models}
        if len(tasks) < len(models):
            raise InputError("give --model at most twice: one reader, and one FAQ or choice model")
        self.reader = Reader.load(tasks["span"]) if "span" in tasks else Reader.load()
        self.ranker = Ranker.load(tasks["choice"]) if "choice" in tasks else Ranker.load()
        self.feedback = Feedback(feedback, paths) if feedback else None
        self.watcher = Watcher(paths, self.reader) if paths else None
        self.queue = Queue()
        self.quick_queue = Queue()  # opening a document or saving feedback does not wait behind questions
        self._log_questions = log_questions

    def documents(self) -> Documents:
        if not self.watcher:
            raise HTTPException(404, "this server was started with no documents; /answer takes a text")
        if not self.watcher.documents:
            done = " ({:,} of {:,} files)".format(*progress) if (progress := self.watcher.indexing) else ""
            raise HTTPException(503, f"the documents are still being indexed{done}", {"Retry-After": "2"})
        return self.watcher.documents

    def text(self, source: str) -> str:
        """`source` is only ever compared with the names in the index."""
        if not any(each.source == source for each in self.documents().sources()):
            raise HTTPException(404, "that source is not among the indexed documents")
        return self.documents().text(source)

    def asker(self, top_k: int) -> Callable[[str], list[dict[str, Any]]]:
        """Refuses at once, before any wait in the queue, if there are no documents yet."""
        documents = self.documents()

        def ask(question: str) -> list[dict[str, Any]]:
            self.note(question)
            return [finding.as_json() for finding in documents.ask(question, top_k)]

        return ask

    def rank(self, asked: Choice, top_k: int) -> list[Ranked]:
        self.note(asked.question)
        is_for_files = self.watcher and not (asked.candidates or self.ranker.answers)
        if is_for_files and (entries := self.documents().rank(asked.question, top_k)):
            return list(entries)
        return self.ranker.rank(asked.question, asked.candidates, asked.context)[:top_k]

    def note(self, *questions: str) -> None:
        for question in questions if self._log_questions else ():
            log.info("Asked: %s", " ".join(question.split()))
