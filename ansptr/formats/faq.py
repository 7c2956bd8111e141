"""Questions with their answers and no passage, as an FAQ has them; or questions alone."""

from collections.abc import Iterator
from dataclasses import replace

from ansptr.formats.example import Dataset, Example
from ansptr.formats.golds import golds, unpack_answer
from ansptr.formats.records import ALIASES, Record, choice_example, located

ANSWER_NAMES = (*ALIASES["answer"], "response", "reply", "correct_answer")


def faq_dataset(records: list[Record], file_name: str) -> Dataset:
    examples = []
    for number, record in enumerate(records, start=1):
        with located(record.place):
            answers = golds(unpack_answer(record, ANSWER_NAMES), None, "")
        stripped = tuple(answer._replace(text=answer.text.strip()) for answer in answers)
        examples.append(replace(choice_example(record, number, file_name), answers=stripped))
    return Dataset(examples, task="choice")


def is_faq(dataset: Dataset) -> bool:
    has_more = any(example.candidates or example.context.strip() for example in dataset.examples)
    return dataset.task == "choice" and not has_more and any(faq_rows(dataset))


def left_out(dataset: Dataset) -> list[str]:
    """The places of the rows that `faq_rows` passes over."""
    return [e.where for e in dataset.examples if not (e.question and any(gold.text for gold in e.answers))]


def faq_rows(dataset: Dataset) -> Iterator[tuple[Example, str]]:
    """Each question with each of its answers, unless either is blank."""
    return ((e, gold.text) for e in dataset.examples for gold in e.answers if e.question and gold.text)
