"""The queue in which requests wait for a core."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException, Request

from ansptr.runtimes.cores import cores

MAX_QUEUED = 64  # with those that are running
_MOST_THREADS = 8  # each question spreads over the cores by itself as well


class Queue:
    def __init__(self) -> None:
        # One more than the cores, so that they stay busy while a thread waits for Python or the index.
        self._pool = ThreadPoolExecutor(min(cores() + 1, _MOST_THREADS))
        self._length = 0  # only the event loop touches it

    async def run[Result](self, request: Request, work: Callable[[], Result]) -> Result:
        [result] = await self.map(request, lambda _: work(), [None])
        return result

    async def map[Item, Result](
        self, request: Request, work: Callable[[Item], Result], items: Iterable[Item]
    ) -> list[Result]:
        """Each item waits for its own turn, so a batch holds nobody up. Work ends when the client leaves."""
        if self._length >= MAX_QUEUED:
            cause = f"the server is busy with {MAX_QUEUED} requests; try again shortly"
            raise HTTPException(503, cause, {"Retry-After": "1"})
        self._length += 1
        # The body has been read, so nothing else can be received.
        leaving: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
        try:
            results = []
            for item in items:
                job = asyncio.wrap_future(self._pool.submit(work, item))
                await asyncio.wait([job, leaving], return_when=asyncio.FIRST_COMPLETED)
                if not job.done():
                    job.cancel()
                    raise HTTPException(499, "the client has left")
                results.append(job.result())
            return results
        finally:
            leaving.cancel()
            self._length -= 1
