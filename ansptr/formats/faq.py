"""Questions with their answers and no passage, as an FAQ has them; or questions alone."""

from dataclasses import replace

from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example
from ansptr.formats.records import ALIASES, Record, choice_example, golds, has_offsets, located

ANSWER_NAMES = (*ALIASES["answer"], "response", "reply", "correct_answer")
_LEAST_WORDS_AROUND = 2


def faq_dataset(records: list[Record], file_name: str) -> Dataset:
    examples = []
    for number, record in enumerate(records, start=1):
        with located(record.place):
            answers = golds(record.first(ANSWER_NAMES), None, "")
        stripped = tuple(answer._replace(text=answer.text.strip()) for answer in answers)
        examples.append(replace(choice_example(record, number, file_name), answers=stripped))
    return Dataset(examples, task="choice")


def refuse_misnamed_context(records: list[Record], examples: list[Example]) -> None:
    """A span file must not train as an FAQ just because its passages have an unknown name."""
    answered = [(r, e.answers[0].text) for r, e in zip(records, examples, strict=True) if e.answers]
    names = dict.fromkeys(name for record, _ in answered for name in record.fields)
    for name in names:
        if name in (*ALIASES["question"], *ANSWER_NAMES):
            continue
        if 2 * sum(_surrounds(record.fields.get(name), answer) for record, answer in answered) > len(
            answered
        ):
            raise InputError(
                f"{name!r} seems to hold the passages, as the answers are in it: rename it to 'context', "
                "or give --format faq to choose among whole answers"
            )
    if has_offsets(records):
        raise InputError("has answer offsets but no 'context' field")


def _surrounds(text: object, answer: str) -> bool:
    if not isinstance(text, str) or answer.casefold() not in text.casefold():
        return False
    return len(text.split()) >= len(answer.split()) + _LEAST_WORDS_AROUND
