"""Questions with their answers and no passage, as an FAQ has them; or questions alone."""

from dataclasses import replace

from ansptr.formats.example import Dataset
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
