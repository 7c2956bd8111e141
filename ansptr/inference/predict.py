"""The last stage: a reader's best answer to every question of a file."""

from collections import defaultdict

from ansptr.formats.example import Dataset
from ansptr.formats.predictions import Answer
from ansptr.inference.reader import Reader
from ansptr.progress import log, progress_bar, some_of


def predict(reader: Reader, dataset: Dataset, abstain: bool) -> dict[str, Answer]:
    """An answer for every id: an empty one on abstaining, or for an unreadable question."""
    examples = dataset.examples
    results = reader.stream(((e.question, e.context) for e in examples), abstain=abstain)
    best = {}
    problems = defaultdict(list)
    with progress_bar("Answering", len(examples) if len(examples) > 1000 else 0) as advance:
        for example, answers in zip(examples, results, strict=True):
            best[example.id] = answers[0] if answers else Answer("", 0, 0, 0.0)
            if answers.problem:
                problems[answers.problem].append(example.id)
            advance(1)
    for problem, ids in problems.items():
        log.warning("%d left empty because %s: id %s", len(ids), problem, some_of(ids))
    return best
