"""What a transformer reads of a choice question: a candidate, and a part of its story."""

from functools import lru_cache

import numpy as np

from ansptr.formats.example import Example
from ansptr.store.files import Array
from ansptr.text.bm25 import Index
from ansptr.text.passages import sentence_spans

# Characters of the story beside a candidate. More rank better, and would double the time of training.
IN_TRAINING, IN_RANKING = 300, 600
_CANDIDATES_SHARE = 0.7  # in choosing those, beside the question's 1
_NEIGHBOURS = (0.3, 1, 0.3)  # a sentence often leans on the one before it


def text_pair(example: Example, candidate: str, characters: int) -> tuple[str, str]:
    """The question and the candidate; or with a story, those two and the sentences that best match them."""
    if not example.context.strip():
        return example.question, candidate
    searches = {example.question: 1, candidate: _CANDIDATES_SHARE}
    return f"{example.question} {candidate}", " ".join(best_sentences(example.context, searches, characters))


def best_sentences(story: str, searches: dict[str, float], characters: int) -> list[str]:
    """About so many characters of them, in their order. Each search has its weight."""
    sentences, lengths, index = _indexed(story)
    found = ((index.scores(text), weight) for text, weight in searches.items())
    matches = np.sum([weight * scores / max(scores.max(), 1e-6) for scores, weight in found], 0)
    order = np.argsort(-np.convolve(matches, _NEIGHBOURS)[1:-1], kind="stable")
    fitting = (lengths[order].cumsum() - lengths[order] / 2 <= characters).sum()
    return [sentences[i][: 2 * characters] for i in np.sort(order[: max(fitting, 1)])]


@lru_cache(maxsize=256)
def _indexed(story: str) -> tuple[list[str], Array, Index]:
    sentences = [line[start:end] for line in story.splitlines() for start, end in sentence_spans(line)]
    return sentences, np.array([len(sentence) for sentence in sentences]), Index(sentences)
