"""The starter on long contexts: an answer's paragraph among irrelevant sentences, and time by length.

python benchmarks/long_context.py dev-v1.1.json
"""

import random
import resource
import time
from argparse import ArgumentParser
from pathlib import Path

from ansptr import Reader
from ansptr.formats.example import Dataset, Example
from ansptr.formats.read import read_dataset
from ansptr.span.scores import score


def haystack(example: Example, sentences: list[tuple[str, str]], count: int) -> str:
    chance = random.Random(example.id)
    chosen = chance.sample([text for article, text in sentences if article != example.article], count)
    chosen.insert(chance.randint(0, count), example.context)
    return " ".join(chosen)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("squad", type=Path)
    parser.add_argument("--questions", type=int, default=20)
    parser.add_argument("--megabytes", type=int, nargs="*", default=[1, 10])
    arguments = parser.parse_args()
    examples = read_dataset(arguments.squad).examples
    paragraphs = dict.fromkeys((e.article, e.context) for e in examples)
    sentences = [(article, f"{s.rstrip('.')}.") for article, text in paragraphs for s in text.split(". ")]
    reader = Reader.load("starter")

    asked = random.Random(0).sample(examples, arguments.questions)
    for count in (0, 300, 3000) if asked else ():
        found = reader.stream((e.question, haystack(e, sentences, count)) for e in asked)
        texts = {e.id: best.text for e, (best,) in zip(asked, found, strict=True)}
        print(
            f"{count} sentences from other articles: F1 {score(Dataset(asked), texts)['f1']:.1f}", flush=True
        )

    for megabytes in arguments.megabytes:
        context = " ".join(text for _, text in random.Random(0).choices(sentences, k=10_000 * megabytes))
        began = time.perf_counter()
        reader.answer(examples[0].question, context[: megabytes * 10**6])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{megabytes} MB: {time.perf_counter() - began:.1f} s, peak {peak:.0f} MiB")


if __name__ == "__main__":
    main()
