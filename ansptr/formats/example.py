"""The record that every format is read into."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self


class Gold(NamedTuple):
    """A right answer. `start` is the file's own offset, which may be absent or wrong."""

    text: str
    start: int | None = None


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    question: str
    context: str
    answers: tuple[Gold, ...] = ()
    impossible: bool = False  # known to have no answer, as opposed to not labelled
    article: str = ""  # passages of one article are held out together
    where: str = field(default="", compare=False)  # its place in its file, for messages
    # To choose among. The right ones are those whose text is in `answers`. Where a choice question
    # lists none, they are the answers seen in training.
    candidates: tuple[str, ...] = ()

    def are_right(self) -> list[bool]:
        """For each candidate."""
        golds = {gold.text for gold in self.answers}
        return [text in golds for text in self.candidates]

    def among(self, answers: tuple[str, ...]) -> Self:
        """With these as its candidates, if it lists none."""
        return self if self.candidates else replace(self, candidates=answers)


@dataclass(frozen=True)
class Dataset:
    examples: list[Example]
    abstains: bool = False  # SQuAD 2.0's rules: "" is an answer
    task: Literal["span", "choice"] = "span"
    scores_all_right: bool = True  # false where a question with no wrong candidate is not scored
