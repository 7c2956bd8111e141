"""Turn examples into training rows: windows with the answer, and negatives without it."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from ansptr.span.buckets import Row
from ansptr.span.corpus import NO_ANSWER, Corpus, Labelled
from ansptr.text.tokens import MAX_QUESTION_TOKENS, token_holding
from ansptr.text.windows import WINDOW, windows
from ansptr.vocabulary.stored import Vocabulary

_FROM_SAME_ARTICLE = 0.6  # such passages share the question's words, so they are harder to reject
_TRIES = 5


def training_rows(corpus: Corpus, examples: list[Labelled]) -> Iterator[Row]:
    """A row for each example, and a negative for each answerable one where there is text for it."""
    chance = random.Random(0)
    passages = sorted({example.passage for example in examples})
    by_article: dict[str, list[int]] = defaultdict(list)
    for example in examples:
        by_article[example.article].append(example.passage)
    answered_in = Counter(q for q, _ in {(e.question, e.passage) for e in examples if e.first != NO_ANSWER})

    for example in examples:
        length = len(corpus.tokens.ids_of(example.passage))
        if example.first == NO_ANSWER:
            for window in windows(length):
                yield _row(corpus, example, example.passage, window.start, window.end)
            continue
        start, end = _window_around(example, length)
        row = _row(corpus, example, example.passage, start, end)
        yield row._replace(first=example.first - start, last=example.last - start)
        # A long passage's other windows compete with this one in prediction, so every epoch sees one.
        if length > WINDOW and (other := _window_without_answer(corpus, example.passage, example, chance)):
            yield other
        # A question put to many passages, such as "What is the date?", may have an answer in any.
        if answered_in[example.question] > 1:
            continue
        near = chance.random() < _FROM_SAME_ARTICLE
        for attempt in range(_TRIES):
            pool = by_article[example.article] if near and attempt < _TRIES - 1 else passages
            if other := _window_without_answer(corpus, chance.choice(pool), example, chance):
                yield other._replace(negative=True)
                break


def retokenize(corpus: Corpus, examples: list[Labelled], vocabulary: Vocabulary) -> Corpus:
    """These examples, with the network's own tokens."""
    tokens = vocabulary.encode(corpus.texts, corpus.tokens)

    def moved(example: Labelled) -> Labelled:
        if example.first == NO_ANSWER or tokens is corpus.tokens:
            return example
        words = corpus.tokens.spans_of(example.passage)
        offsets = np.array([words[example.first, 0], words[example.last, 1] - 1])
        first, last = token_holding(tokens.spans_of(example.passage), offsets).tolist()
        return example._replace(first=first, last=last)

    return Corpus(corpus.texts, tokens, [moved(example) for example in examples])


def fits_a_window(example: Labelled) -> bool:
    return example.last - example.first < WINDOW


def _window_around(example: Labelled, length: int) -> tuple[int, int]:
    """The window that will own the answer's start in prediction, moved if it cuts the answer."""
    start, end, *_ = next(window for window in windows(length) if example.first < window.own_end)
    end = max(end, example.last + 1)
    return max(start, end - WINDOW), end


def _row(corpus: Corpus, example: Labelled, passage: int, start: int, end: int) -> Row:
    """The example's question, with these tokens of a passage and no answer."""
    tokens = corpus.tokens
    question = tokens.ids_of(example.question)[:MAX_QUESTION_TOKENS]  # it may have more pieces than words
    ids, spans = tokens.ids_of(passage)[start:end], tokens.spans_of(passage)[start:end]
    asked, context = corpus.texts[example.question], corpus.texts[passage]
    return Row(ids, question, NO_ANSWER, NO_ANSWER, False, asked, context, spans)


def _window_without_answer(
    corpus: Corpus, passage: int, example: Labelled, chance: random.Random
) -> Row | None:
    start, end, *_ = chance.choice(windows(len(corpus.tokens.ids_of(passage))))
    if passage == example.passage and start <= example.last and example.first < end:
        return None
    row = _row(corpus, example, passage, start, end)
    text = row.text.lower()
    return None if any(answer.strip().lower() in text for answer in example.answers) else row
