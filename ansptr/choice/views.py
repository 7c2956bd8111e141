"""The choice models' featurisers: questions, stories and candidates to a network's named inputs.

Texts are padded rows of places in the batch's own table of words, whose row 0 is the padding.
`choices` is (batch, k): for each question, its candidates' rows, and -1 past its last.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ansptr.choice.evidence import PAIR_EVIDENCE, PLACE_KINDS, STORY_EVIDENCE, pair_evidence, story_evidence
from ansptr.store.files import Array
from ansptr.text.tokens import PADDING, Tokens
from ansptr.text.windows import WINDOW
from ansptr.vocabulary.features import Inputs, Layout, featurize, input_layout, pad
from ansptr.vocabulary.word_facts import WordFacts

SEPARATOR = -1
NO_CHOICE = -1
ONE_ROW, OPTIONS_IN_A_ROW = "one-row", 4  # the one view that minds the candidates' order
_TEXT_TOKENS = 200
_ROW_STORY_TOKENS, _ROW_TEXT_TOKENS = 219, 15
_REMEMBERED_SENTENCES = 250
_STORY_TOKENS = 1000


class Item(NamedTuple):
    """Places in a `Tokens`' texts."""

    question: int
    story: Sequence[int]
    candidates: Array


class View(NamedTuple):
    """One way to show choice questions to a network."""

    featurize: Callable[[WordFacts, Tokens, Sequence[Item]], Inputs]
    layout: Callable[[int], Layout]  # from the word vectors' dimension


def _towers(table: WordFacts, tokens: Tokens, items: Sequence[Item]) -> Inputs:
    candidates, choices = _distinct([item.candidates for item in items])
    questions = pad([_asking(tokens, item) for item in items])
    return _with_words(table, questions=questions, candidates=_rows(tokens, candidates)) | {
        "choices": choices
    }


def _pairs(table: WordFacts, tokens: Tokens, items: Sequence[Item]) -> Inputs:
    rows = [np.concatenate([asking, [SEPARATOR], answer]) for asking, answer in _each_pair(tokens, items)]
    return _with_words(table, rows=pad(rows)) | {"choices": in_turn([len(item.candidates) for item in items])}


def _marked_pairs(table: WordFacts, tokens: Tokens, items: Sequence[Item]) -> Inputs:
    """`keywords` is 1 on the words that both texts have, but for stop words."""

    def shared(words: Array, others: Array) -> Array:
        is_telling = ~(table.is_stop_word[words] | table.is_punctuation[words])
        return np.asarray(is_telling & (table.stem_ids[words, None] == table.stem_ids[others]).any(1))

    marks = [np.concatenate([shared(q, a), [0], shared(a, q)]) for q, a in _each_pair(tokens, items)]
    return _pairs(table, tokens, items) | {"keywords": pad(marks)}


def _each_pair(tokens: Tokens, items: Sequence[Item]) -> Iterator[tuple[Array, Array]]:
    for item in items:
        asking = _asking(tokens, item)
        yield from ((asking, tokens.ids_of(candidate)[:_TEXT_TOKENS]) for candidate in item.candidates)


def _one_row(table: WordFacts, tokens: Tokens, items: Sequence[Item]) -> Inputs:
    def row(item: Item) -> Array:
        parts = [_joined(tokens, item.story)[:_ROW_STORY_TOKENS]]
        parts += [tokens.ids_of(text)[:_ROW_TEXT_TOKENS] for text in (item.question, *item.candidates)]
        return np.concatenate([np.append(SEPARATOR, part) for part in parts])

    choices = _ragged([np.arange(len(item.candidates)) for item in items], OPTIONS_IN_A_ROW)
    return _with_words(table, rows=pad([row(item) for item in items])) | {"choices": choices}


def _memory(table: WordFacts, tokens: Tokens, items: Sequence[Item]) -> Inputs:
    candidates, choices = _distinct([item.candidates for item in items])
    sentences, story = _distinct([np.array(item.story[-_REMEMBERED_SENTENCES:], np.int32) for item in items])
    texts = {
        "questions": np.array([i.question for i in items]),
        "candidates": candidates,
        "sentences": sentences,
    }
    rows = {name: _rows(tokens, numbers) for name, numbers in texts.items()}
    return _with_words(table, **rows) | {"choices": choices, "story": story}


def _matching(table: WordFacts, tokens: Tokens, items: Sequence[Item]) -> Inputs:
    """A reader's passages: a question's story, once, or without a story each of its candidates."""
    stories = [_relevant_sentences(table, tokens, item) for item in items]
    passages: list[Array] = []
    questions, choices = [], []
    for item, sentences in zip(items, stories, strict=True):
        choices.append(len(passages) + np.arange(len(item.candidates)) * (not sentences))
        read = (
            [np.concatenate(sentences)] if sentences else [tokens.ids_of(c)[:WINDOW] for c in item.candidates]
        )
        passages += read
        questions += [item.question] * len(read)
    inputs = featurize(table, pad(passages), _rows(tokens, np.array(questions))) | {
        "choices": _ragged(choices)
    }
    evidence = np.zeros((*inputs["choices"].shape, STORY_EVIDENCE), np.float32)
    places = np.zeros((*inputs["choices"].shape, PLACE_KINDS, inputs["passage_mask"].shape[1]), np.float32)
    for i, (item, sentences) in enumerate(zip(items, stories, strict=True)):
        if sentences:
            found = story_evidence(
                table, sentences, tokens.ids_of(item.question), _rows(tokens, item.candidates)
            )
            evidence[i, : len(item.candidates)] = found.features
            places[i, : len(item.candidates), :, : found.places.shape[-1]] = found.places
    has_story = np.array([bool(sentences) for sentences in stories])
    about_stories = {"story_evidence": evidence, "story_places": places, "has_story": has_story}
    return inputs | about_stories | {"evidence": pair_evidence(inputs)}


def _relevant_sentences(table: WordFacts, tokens: Tokens, item: Item) -> list[Array]:
    """All of a short story; of a long one, the sentences that share most with the question."""
    sentences = [ids[:_STORY_TOKENS] for i in item.story if len(ids := tokens.ids_of(i))]
    lengths = np.array([len(sentence) for sentence in sentences])
    if lengths.sum() <= _STORY_TOKENS:
        return sentences
    asked = tokens.ids_of(item.question)
    shared = [table.rarity[asked] @ np.isin(table.stem_ids[asked], table.stem_ids[s]) for s in sentences]
    order = np.argsort(-np.convolve(np.array(shared), [0.5, 1, 0.5])[1:-1], kind="stable")
    return [sentences[i] for i in np.sort(order[lengths[order].cumsum() <= _STORY_TOKENS])]


def _asking(tokens: Tokens, item: Item) -> Array:
    """For a model with no place for a story, the end of it goes before the question."""
    return _joined(tokens, [*item.story[-_TEXT_TOKENS:], item.question])[-_TEXT_TOKENS:]


def _joined(tokens: Tokens, texts: Sequence[int]) -> Array:
    return np.concatenate([np.empty(0, np.int32), *map(tokens.ids_of, texts)])


def _rows(tokens: Tokens, texts: Array) -> Array:
    """These texts, padded. There is always a row and a column, as a gather needs one."""
    if not len(texts):
        return np.zeros((1, 1), np.int32)
    starts, ends = tokens.bounds[texts, None], tokens.bounds[texts + 1, None]
    places = starts + np.arange(np.clip((ends - starts).max(), 1, _TEXT_TOKENS))
    rows = np.full(places.shape, PADDING, np.int32)
    rows[places < ends] = tokens.ids[places[places < ends]]
    return rows


def _ragged(rows: Sequence[Array], length: int | None = None) -> Array:
    return pad([row + 1 for row in rows], length) + NO_CHOICE


def in_turn(counts: Sequence[int]) -> Array:
    """The `choices` of questions that have so many rows each."""
    return _ragged(np.split(np.arange(sum(counts)), np.cumsum(counts)[:-1]))


def _distinct(lists: Sequence[Array]) -> tuple[Array, Array]:
    """The texts of all the lists once, and the lists as places among those."""
    texts, places = np.unique(np.concatenate(lists), return_inverse=True)
    return texts, _ragged(np.split(places, np.cumsum([len(each) for each in lists])[:-1]))


def _with_words(table: WordFacts, **texts: Array) -> Inputs:
    words = np.unique(np.concatenate([[PADDING], *(rows[rows > 0] for rows in texts.values())]))
    renumbered = {
        name: np.where(rows == SEPARATOR, SEPARATOR, words.searchsorted(rows)).astype(np.int32)
        for name, rows in texts.items()
    }
    return renumbered | {"word_vectors": table.vectors[words], "word_ranks": table.ranks[words]}


def _layout(*matrices: str) -> Callable[[int], Layout]:
    return lambda dimension: {
        "word_vectors": ((None, dimension), "float32"),
        "word_ranks": ((None,), "int32"),
        **dict.fromkeys((*matrices, "choices"), ((None, None), "int32")),
    }


def _matching_layout(dimension: int) -> Layout:
    return input_layout(dimension) | {
        "choices": ((None, None), "int32"),
        "evidence": ((None, PAIR_EVIDENCE), "float32"),
        "has_story": ((None,), "bool"),
        "story_evidence": ((None, None, STORY_EVIDENCE), "float32"),
        "story_places": ((None, None, PLACE_KINDS, None), "float32"),
    }


VIEWS = {
    "towers": View(_towers, _layout("questions", "candidates")),
    "pairs": View(_pairs, _layout("rows")),
    "marked-pairs": View(_marked_pairs, _layout("rows", "keywords")),
    ONE_ROW: View(_one_row, _layout("rows")),
    "memory": View(_memory, _layout("questions", "candidates", "sentences", "story")),
    "matching": View(_matching, _matching_layout),
}
