"""An FAQ's answers, each with the wordings of its question."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ansptr.store.files import Array


class Entries:
    """Its texts are numbered: first the wordings, those of one answer together, and then the answers."""

    def __init__(self, faq: Mapping[str, Sequence[str]]) -> None:
        self.answers = tuple(faq)
        self.wordings = [wording for each in faq.values() for wording in each]
        self.counts = np.array([len(each) for each in faq.values()])
        self.firsts = self.counts.cumsum() - self.counts
        self.owners = np.append(np.repeat(np.arange(len(faq)), self.counts), np.arange(len(faq)))

    def best(self, of_wordings: Array) -> Array:
        """For each answer, the highest of its wordings' values."""
        return np.maximum.reduceat(of_wordings, self.firsts)

    def best_wording(self, entry: int, of_wordings: Array) -> str:
        first = self.firsts[entry]
        return self.wordings[int(first + of_wordings[first : first + self.counts[entry]].argmax())]


def by_answer(rows: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """From (question, answer) rows."""
    faq: dict[str, dict[str, None]] = {}
    for question, answer in rows:
        faq.setdefault(answer, {})[question] = None
    return {answer: list(wordings) for answer, wordings in faq.items()}
