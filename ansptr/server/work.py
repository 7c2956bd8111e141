"""The queue in which requests wait for a core."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException, Request, Response

from ansptr.runtimes.cores import cores
from ansptr.server.schemas import refusal, reply

MAX_QUEUED = 64  # with those that are running
_MOST_THREADS = 8  # each question spreads over the cores by itself as well


class Queue:
    def __init__(self) -> None:
        # One more than the cores, so that they stay busy while a thread waits for Python or the index.
        self._pool = ThreadPoolExecutor(min(cores() + 1, _MOST_THREADS))
        self._length = 0  # only the event loop touches it

    async def run(self, request: Request, work: Callable[[], object]) -> Response:
        """What `work` returns, as JSON. If the client leaves before its turn, the work is not done."""
        if self._length >= MAX_QUEUED:
            cause = f"the server is busy with {MAX_QUEUED} requests; try again shortly"
            raise HTTPException(503, cause, {"Retry-After": "1"})
        self._length += 1
        job = self._pool.submit(lambda: reply(work()))
        # The body has been read, so nothing else can be received.
        leaving: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
        try:
            done = asyncio.wrap_future(job)
            await asyncio.wait([done, leaving], return_when=asyncio.FIRST_COMPLETED)
            return refusal(499, "the client has left") if job.cancel() else await done
        finally:
            leaving.cancel()
            self._length -= 1
