"""What a cascade's thresholds cost and save, on questions that the starter's training held out.

python benchmarks/cascade_thresholds.py QUESTIONS MODEL [--worth 0.0003 ...]

scripts/compact/make_data.py writes such QUESTIONS, as valid.jsonl. A MODEL that has seen them is
flattered, so the loss shown for letting the starter's answer stand is then on the high side.
Last comes the calibration of the model with its present thresholds. It is fitted as training fits one, with
some wrong passages added.
"""

from argparse import ArgumentParser
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from ansptr import Reader
from ansptr.formats.example import Example
from ansptr.formats.read import read_dataset
from ansptr.span.calibration import Calibration
from ansptr.span.cascade import Cascade, Thresholds
from ansptr.span.logits import Decoding, LogitSource, Pairs, Uncalibrated
from ansptr.span.scores import score_answer
from ansptr.store.files import Array

SURES = (0.6, 0.7, 0.8, 0.9, 1.1)
BLENDS = (0.0, 0.1, 0.2, 0.3, 0.4)
WRONG_PASSAGES = 0.15  # for each question, as in the starter's training


@dataclass
class Remembered:
    """Reads each pair once, and counts the tokens that it is asked to read."""

    source: LogitSource
    found: dict[tuple[str, str], Array] = field(default_factory=dict)
    tokens: int = 0

    @property
    def decoding(self) -> Decoding:
        return self.source.decoding

    def logits(self, asked: Pairs, abstain: bool) -> list[Array]:
        keys = {pair: (asked.texts[pair[0]], asked.texts[pair[1]]) for pair in asked.pairs}
        self.tokens += sum(len(asked.tokens.ids_of(text)) for pair in asked.pairs for text in pair)
        if new := [pair for pair, key in keys.items() if key not in self.found]:
            read = self.source.logits(asked._replace(pairs=new), abstain)
            self.found.update(zip(map(keys.__getitem__, new), read, strict=True))
        return [self.found[keys[pair]] for pair in asked.pairs]


def scored(source: LogitSource, examples: list[Example]) -> Array:
    """F1 and the raw probability, (2, question)."""
    found = Reader(source).answer_batch((e.question, e.context) for e in examples)
    pairs = zip(found, examples, strict=True)
    return np.array([(score_answer(a[0].text, e, False)[1], a[0].score) for a, e in pairs]).T


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("model", help="a cascade")
    parser.add_argument("--worth", type=float, nargs="+", default=[0, 0.0001, 0.0003, 0.001])
    arguments = parser.parse_args()
    examples, cascade = read_dataset(arguments.questions).examples, Reader.load(arguments.model).source
    if not isinstance(cascade, Cascade):
        parser.error("the model is not a cascade")
    fast, slow = (Remembered(Uncalibrated(source)) for source in (cascade.fast, cascade.slow))
    starter, sureness = scored(fast, examples)
    print(f"The starter: {100 * starter.mean():.1f} F1. Share that it settles at each `sure`:")
    print(*(f"{sure}: {(sureness >= sure).mean():.0%}" for sure in SURES), sep=", ")

    print("worth, tokens read a question with no `sure`, blend, and F1 at each `sure`:", *SURES)
    for worth in arguments.worth:
        for blend in BLENDS:
            slow.tokens = 0
            read, _ = scored(Cascade(fast, slow, Thresholds(1.1, worth, blend)), examples)
            f1 = (100 * np.where(sureness >= sure, starter, read).mean() for sure in SURES)
            print(f"{worth:<8}{slow.tokens / len(examples):4.0f}{blend:5}", *(f"{each:5.1f}" for each in f1))

    # A question is put to the next paragraph: usually on the same subject, and without the answer.
    ordered = sorted({(e.article, e.context) for e in examples})
    following = dict(pairwise(context for _, context in (*ordered, ordered[0])))
    wrong = [
        replace(e, context=following[e.context]) for e in examples[: int(WRONG_PASSAGES * len(examples))]
    ]
    credit, raw = scored(Cascade(fast, slow, cascade.thresholds), examples + wrong)
    fitted = Calibration.fit(raw, credit)
    print(fitted, f"gives wrong passages a median of {np.median(fitted.apply(raw[len(examples) :])):.2f}")


if __name__ == "__main__":
    main()
