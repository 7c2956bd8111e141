"""A network as a function of named arrays, and running it in batches on all cores."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ansptr.runtimes.cores import cores
from ansptr.vocabulary.features import Inputs

Network = Callable[[Inputs], Mapping[str, Any]]

_COST_PER_BATCH = 6144


def pack[Job](jobs: Iterable[tuple[Job, int, int]], most: int = _COST_PER_BATCH) -> Iterator[list[Job]]:
    """Batches of neighbouring jobs, each given with its number of rows and the cost of one row."""
    batch: list[Job] = []
    rows = dearest = 0
    for job, its_rows, cost in jobs:
        if batch and (rows + its_rows) * max(dearest, cost) > most:
            yield batch
            batch, rows, dearest = [], 0, 0
        batch.append(job)
        rows, dearest = rows + its_rows, max(dearest, cost)
    if batch:
        yield batch


def on_every_core[Job, Result](read: Callable[[Job], Result], batches: Iterable[Job]) -> list[Result]:
    """A recurrent step is too small to split between cores, so each core takes whole batches."""
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(read, batches))
