"""Write the questions that `compact` is trained on.

python scripts/compact/make_data.py SQUAD_TRAIN FOLDER

FOLDER gets train.jsonl, and valid.jsonl from the articles that the starter's training held out.
"""

import json
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from random import Random

import near_misses
from tables import table_question

from ansptr.documents.terms import terms
from ansptr.formats.example import Example
from ansptr.formats.read import read_dataset
from ansptr.span.corpus import tokenize_spans
from ansptr.text.passages import sentence_spans
from ansptr.training.holdout import hold_out
from ansptr.training.task import Tally

VALIDATION_QUESTIONS = 1500
TABLES = 2000
WHOLE_PARAGRAPHS = 0.07  # the others are excerpts, such as the starter hands on
EXCERPT_CHARACTERS = (180, 480)
HEADINGS = 0.15
KEYWORDS = 0.08
# For each question to which it applies, the chance of a near miss of this kind.
CHANGES: dict[near_misses.Change, float] = {
    near_misses.other_name: 0.2,
    near_misses.other_number: 0.4,
    near_misses.opposite: 0.34,
    near_misses.negation: 0.055,
    near_misses.other_word: 0.08,
}
WITHOUT_ITS_SENTENCE = 0.06
NEIGHBOURING_PARAGRAPH = 0.04
_FILLERS = re.compile(
    r"(?i)\b(?:what(?:'s)?|which|is|are|was|were|do|does|did|the|a|an|of|in|on|to|for|by|has|have|had|be|that)\b|\?"
)

Answer = tuple[int, str] | None  # its offset and text
Span = tuple[int, int]


class Maker:
    def __init__(self, examples: list[Example]) -> None:
        self.examples, self.chance = examples, Random(0)
        self.paragraphs: dict[str, list[str]] = defaultdict(list)
        for article, context in dict.fromkeys((e.article, e.context) for e in examples):
            self.paragraphs[article].append(context)
        contexts = [context for each in self.paragraphs.values() for context in each]
        counts = Counter(term for context in contexts for term in _terms(context))
        self.rarity = {term: math.log(len(contexts) / count) for term, count in counts.items()}

    def rows(self) -> Iterator[dict[str, object]]:
        for example in self.examples:
            for question, text, answer in self.variations(example):
                yield self.row(example.article, question, text, answer)
        names = sorted({a.text for e in self.examples for a in e.answers if _is_name(a.text)})
        for _ in range(TABLES):
            yield self.row(self.chance.choice(names), *table_question(self.chance, names))

    def variations(self, example: Example) -> Iterator[tuple[str, str, Answer]]:
        chance, question, context, gold = self.chance, example.question, example.context, example.answers[0]
        start, sentences = gold.start or 0, sentence_spans(context)
        own = [(a, b) for a, b in sentences if a < start + len(gold.text) and start < b]
        if not own or not context.startswith(gold.text, start):
            return
        own = [(own[0][0], own[-1][1])]
        others = [span for span in sentences if span[1] <= own[0][0] or own[0][1] <= span[0]]
        chosen = self.excerpt(question, context, own, others)
        offset = sum(b - a + 1 for a, b in chosen if b <= start) + start - own[0][0]
        text = _joined(context, chosen)
        if chance.random() < WHOLE_PARAGRAPHS:
            text, offset = context, start
        yield question, text, (offset, gold.text)

        neighbours = self.paragraphs[example.article]
        at = neighbours.index(context)
        neighbour = chance.choice(
            [*neighbours[max(at - 2, 0) : at], *neighbours[at + 1 : at + 3]] or [context]
        )
        for change, share in CHANGES.items():
            around = context if chance.random() < 0.75 else neighbour
            if chance.random() < share and (
                changed := change(question, _joined(context, own), around, chance)
            ):
                yield changed, text, None
        for source, spans, share in (
            (context, others, WITHOUT_ITS_SENTENCE),
            (neighbour, sentence_spans(neighbour), NEIGHBOURING_PARAGRAPH),
        ):
            if spans and chance.random() < share:
                wrong = _joined(source, self.excerpt(question, source, [], spans))
                if gold.text.lower() not in wrong.lower():
                    yield question, wrong, None

    def excerpt(self, question: str, context: str, own: list[Span], others: list[Span]) -> list[Span]:
        """The answer's sentence, and those that could most easily be taken for it or that lead up to it."""

        def likeness(span: Span) -> float:
            shared = sum(
                self.rarity.get(term, 0) for term in _terms(question) & _terms(context[slice(*span)])
            )
            return shared + 3 * any(0 <= a - span[1] < 4 for a, _ in own) + 3 * self.chance.random()

        chosen, room = list(own), self.chance.randint(*EXCERPT_CHARACTERS)
        for start, end in sorted(others, key=likeness, reverse=True):
            if chosen and sum(b - a for a, b in chosen) + (end - start) / 2 > room:
                break
            chosen.append((start, end))
        return sorted(chosen)

    def row(self, article: str, question: str, text: str, answer: Answer) -> dict[str, object]:
        """Some get a heading path, and some are asked in keywords, whether or not they have an answer."""
        if self.chance.random() < HEADINGS:
            topics = re.findall(r"\b[a-z]{6,}\b", text) or ["Overview"]
            path = [article.replace("_", " "), self.chance.choice(topics).title()][
                : self.chance.randint(1, 2)
            ]
            head = ". ".join(path) + ": "
            text, answer = head + text, answer and (answer[0] + len(head), answer[1])
        if self.chance.random() < KEYWORDS and len(keywords := _FILLERS.sub(" ", question).split()) > 1:
            cut = self.chance.randrange(len(keywords)) * (self.chance.random() < 0.3)
            question = " ".join(keywords[cut:] + keywords[:cut])
        elif self.chance.random() < 0.15:
            question = question.rstrip("? ")
        return _record(article, question, text, answer)


def _record(article: str, question: str, context: str, answer: Answer) -> dict[str, object]:
    answers = [{"answer_start": answer[0], "text": answer[1]}] if answer else []
    row = {"title": article, "question": question, "context": context}
    return row | {"answers": answers, "is_impossible": not answer}


@cache
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text).split())


def _joined(context: str, spans: list[Span]) -> str:
    return " ".join(context[start:end] for start, end in spans)


def _is_name(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Z][a-z]{3,}(?: [A-Z][a-z]+)?", text))


def _write(rows: Iterable[dict[str, object]], path: Path) -> None:
    path.write_text("".join(json.dumps({"id": str(i)} | row) + "\n" for i, row in enumerate(rows)))


def main(squad: Path, folder: Path) -> None:
    examples = read_dataset(squad, None, need_answers=True).examples
    _, held, _ = hold_out(tokenize_spans(examples, Tally()).examples)
    articles = {row.article for row in held}
    valid = Random(0).sample([e for e in examples if e.article in articles], VALIDATION_QUESTIONS)
    folder.mkdir(parents=True, exist_ok=True)
    _write(Maker([e for e in examples if e.article not in articles]).rows(), folder / "train.jsonl")
    records = (
        _record(e.article, e.question, e.context, (e.answers[0].start or 0, e.answers[0].text)) for e in valid
    )
    _write(records, folder / "valid.jsonl")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
