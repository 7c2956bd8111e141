"""Numbered lines, where 1 starts a story: bAbI, dialog bAbI, CBT, WikiMovies, Movie Dialog and DBLL."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.lines import filled_lines, opening_lines, read_companion

_NUMBERED = re.compile(r"(\d{1,9}) (.*)")
_RESTAURANT_TALK = re.compile(r"<SILENCE>|api_call | R_[a-z]+ ")
_REWARDS = ("0", "1")
_MOST_PIECES_IN_A_TITLE = 8


class _Line(NamedTuple):
    number: int  # in the file
    cells: list[str]


class _Question(NamedTuple):
    line: _Line
    answers: list[str]
    candidates: tuple[str, ...] = ()


# Turns a story's lines into its sentences and questions, in order.
_Teller = Callable[[list[_Line]], Iterator[str | _Question]]


def is_numbered(text: str) -> bool:
    numbered = [bool(_NUMBERED.match(line)) for line in opening_lines(text)]
    return numbered[0] and 2 * sum(numbered) >= len(numbered)


def read_numbered(text: str, path: Path) -> Dataset:
    stories = _stories(text)
    tell = _teller(stories, text, path)
    examples: list[Example] = []
    for story_number, story in enumerate(stories, start=1):
        sentences: list[str] = []
        for told in tell(story):
            if isinstance(told, str):
                sentences.append(told)
                continue
            example = Example(
                str(len(examples) + 1),
                told.line.cells[0],
                "\n".join(sentences),
                tuple(Gold(answer) for answer in told.answers if answer),
                article=f"{path.name} story {story_number}",
                where=f"{path.name} line {told.line.number}",
                candidates=told.candidates,
            )
            examples.append(example)
    return Dataset(examples, task="choice")


def _stories(text: str) -> list[list[_Line]]:
    stories: list[list[_Line]] = []
    for number, line in filled_lines(text):
        if not (match := _NUMBERED.match(line)):
            raise InputError(f"line {number}: should start with a number and a space")
        if int(match[1]) == 1:
            stories.append([])
        elif not stories or int(match[1]) != len(stories[-1]) + 1:
            expected = f"{len(stories[-1]) + 1}, or 1 for a new story" if stories else "1"
            raise InputError(f"line {number}: is numbered {match[1]}; expected {expected}")
        stories[-1].append(_Line(number, [cell.strip() for cell in match[2].split("\t")]))
    return stories


def _teller(stories: list[list[_Line]], text: str, path: Path) -> _Teller:
    opening = stories[0][0].cells
    if len(opening) == 3 and opening[2] in _REWARDS:
        return partial(_lesson, split=_answer_splitter(path))
    asked = next((line.cells for story in stories for line in story if len(line.cells) > 1), [])
    if len(asked) == 4:
        return _cloze
    if len(asked) == 2:
        responses = _listed_responses(path)
        if responses or _RESTAURANT_TALK.search(text) or re.search("dialog-babi|reddit", path.name):
            return partial(_dialog, split=lambda response: [response], candidates=responses)
        if len(opening) == 2:
            return partial(_dialog, split=_answer_splitter(path), candidates=())
    return _babi


def _babi(story: list[_Line]) -> Iterator[str | _Question]:
    for line in story:
        text, *rest = line.cells
        if len(rest) > 2 or (not rest and text.endswith("?")):
            raise _malformed(line, "a sentence, or question<TAB>answer<TAB>supporting lines")
        yield _Question(line, rest[:1]) if rest else text


def _cloze(story: list[_Line]) -> Iterator[str | _Question]:
    for line in story:
        if len(line.cells) == 4 and line.cells[3]:
            yield _Question(line, [line.cells[1]], tuple(filter(None, line.cells[3].split("|"))))
        elif len(line.cells) == 1 and line is not story[-1]:
            yield line.cells[0]
        else:
            raise _malformed(line, "question<TAB>answer<TAB><TAB>candidates joined by |")


def _dialog(
    story: list[_Line], split: Callable[[str], list[str]], candidates: tuple[str, ...]
) -> Iterator[str | _Question]:
    for line in story:
        if len(line.cells) > 2 or (len(line.cells) == 1 and line is story[-1]):
            raise _malformed(line, "utterance<TAB>response")
        if len(line.cells) == 2:
            line.cells[0] = line.cells[0] or "<SILENCE>"  # task 6 leaves a few silences blank
            yield _Question(line, split(line.cells[1]), candidates)
        yield from filter(None, line.cells)


def _lesson(story: list[_Line], split: Callable[[str], list[str]]) -> Iterator[str | _Question]:
    """DBLL: the answers are a learner's, and right only where they earn a reward."""
    for line in story:
        if len(line.cells) != 3 or line.cells[2] not in _REWARDS:
            raise _malformed(line, "text<TAB>answer<TAB>a reward of 0 or 1")
    unread = story[::-1]
    while unread:
        line = unread.pop()
        text, answer, reward = line.cells
        if not answer:
            yield text
            continue
        if reward == "0" and unread and (not unread[-1].cells[1] or _asks_for_hint(unread[-1])):
            feedback = unread.pop()
            reward = feedback.cells[2]
            if _asks_for_hint(feedback) and unread:
                unread.pop()  # the hint
        yield _Question(line, split(answer) if reward == "1" else [])


def _asks_for_hint(line: _Line) -> bool:
    return line.cells[1].endswith("?")


def _malformed(line: _Line, expected: str) -> InputError:
    return InputError(f"line {line.number}: expected {expected}")


def _listed_responses(path: Path) -> tuple[str, ...]:
    task = "task6-dstc2-" if re.search("task6|dstc2", path.name) else ""
    listing = path.with_name(f"dialog-babi-{task}candidates.txt")
    if not listing.is_file():
        return ()
    return tuple(line.removeprefix("1 ").strip() for _, line in read_companion(listing, filled_lines))


def _answer_splitter(path: Path) -> Callable[[str], list[str]]:
    folders = path.absolute().parents[:3]
    places = (
        folder / name for folder in folders for name in ("entities.txt", "knowledge_source/entities.txt")
    )
    listing = next((place for place in places if place.is_file()), None)
    entities = {line.strip() for _, line in read_companion(listing, filled_lines)} if listing else set()
    return partial(_split_answers, entities=entities)


def _split_answers(joined: str, entities: set[str]) -> list[str]:
    """Split at each ", " that is not inside a known title."""
    pieces, answers, start = joined.split(", "), [], 0
    while start < len(pieces):
        ends = range(min(start + _MOST_PIECES_IN_A_TITLE, len(pieces)), start + 1, -1)
        end = next((end for end in ends if ", ".join(pieces[start:end]) in entities), start + 1)
        answers.append(", ".join(pieces[start:end]))
        start = end
    return answers
