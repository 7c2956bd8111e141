"""Index the documents in the background, and keep them in step with their files."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from ansptr.documents.collection import Documents
from ansptr.errors import file_errors
from ansptr.progress import log
from ansptr.span.reader import Reader

_PAUSE = 1.0  # seconds between two looks at the files
_PAUSE_PER_LOOK = 20  # in a huge folder the pause grows, so that looking takes a twentieth of a core


class _Stopped(BaseException):
    """Ends a long spell of indexing. What has been read is kept."""


class Watcher:
    def __init__(self, paths: Sequence[Path], reader: Reader) -> None:
        self.documents: Documents | None = None
        self.indexing: tuple[int, int] | None = None
        self.indexed = self.listing = 0
        self.problem: str | None = None
        self.failure: Exception | None = None  # of the first indexing
        self.settled = threading.Event()  # the first indexing has ended, either way
        names = [f"{path}{os.sep * path.is_dir()}" for path in paths]
        shared = os.path.commonprefix(names)  # noqa: RUF071 (commonpath refuses absolute with relative)
        self.folder = shared[: shared.rfind(os.sep) + 1]
        self._paths, self._reader = paths, reader
        self._stopping = threading.Event()

    def start(self, on_failure: Callable[[], object]) -> None:
        self._thread = threading.Thread(target=self._run, args=[on_failure], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(5)

    def _run(self, on_failure: Callable[[], object]) -> None:
        try:
            with file_errors():
                documents = Documents.load(self._paths, reader=self._reader, progress=self._report)
            documents.ask("What is this?")  # loads the models that the first question would wait for
            self._count(documents)
            self.documents, self.indexing = documents, None
            log.info("Indexed %s document%s", f"{self.indexed:,}", "s" * (self.indexed != 1))
            self.settled.set()
            self._follow(documents)
        except _Stopped:
            pass
        except Exception as error:
            self.failure = error
            on_failure()
        finally:
            self.settled.set()

    def _follow(self, documents: Documents) -> None:
        pause = _PAUSE
        while not self._stopping.wait(pause):
            began = time.thread_time()
            try:
                changes = documents.refresh(self._report)
                self._count(documents)
                if not any(changes):
                    pause = max(_PAUSE, _PAUSE_PER_LOOK * (time.thread_time() - began))
                self.problem = None
            except Exception as error:  # such as a disk that is away; the old index still answers
                if self.problem != str(error):
                    log.warning("Changed files cannot be read: %s", error)
                self.problem = str(error)
            self.indexing = None

    def _count(self, documents: Documents) -> None:
        """A question may have caused a refresh too, so the listing itself is compared."""
        sources = documents.sources()
        listing = hash((*(source[:3] for source in sources), *documents.skipped.items()))
        self.indexed, self.listing = len(sources), listing % 2**32

    def _report(self, read: int, total: int) -> None:
        if self._stopping.is_set():
            raise _Stopped
        self.indexing = (read, total) if total else None
