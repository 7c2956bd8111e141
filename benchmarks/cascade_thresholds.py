"""What the cascade's two thresholds cost and save, on the articles that the starter's training held out.

python benchmarks/cascade_thresholds.py TENSORS MODEL

TENSORS are SQuAD train's, and MODEL is an imported checkpoint. It has seen these questions, which
flatters it, so the loss shown for letting the starter's answer stand is on the high side.
Last comes the calibration of the cascade with its present thresholds. It is fitted as training fits one,
with some wrong passages added.
"""

import random
from argparse import ArgumentParser
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from ansptr import Reader
from ansptr.formats.example import Example
from ansptr.span.calibration import Calibration
from ansptr.span.cascade import Cascade, Thresholds, sentence_starts, tokens_to_read, top_probability
from ansptr.span.logits import LogitSource, NetworkLogits, Pairs
from ansptr.span.scores import score_answer
from ansptr.span.tensors import SpanTensors
from ansptr.text.tokens import tokenize

WORTHS = (0, 0.0001, 0.0002, 0.0003, 0.0005, 0.001)
WRONG_PASSAGES = 0.15  # for each question, as in the starter's training
SURES = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.1)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tensors", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--sample", type=int, default=400, help="questions for the transformer to read")
    arguments = parser.parse_args()
    examples = SpanTensors.load(arguments.tensors).valid
    paragraphs = list(dict.fromkeys(example.context for example in examples))
    random.Random(0).shuffle(examples)
    starter = Reader.load("starter")
    texts = [text for example in examples for text in (example.question, example.context)]
    tokens = tokenize(texts)
    asked = Pairs(texts, tokens, [(i, i + 1) for i in range(0, len(texts), 2)])
    logits = starter.source.logits(asked, abstain=False)
    sureness = np.array([top_probability(each, starter.source.decoding) for each in logits])

    print("worth, answers left unread, and tokens a question with each `sure`:", *SURES)
    for worth in WORTHS:
        rows = []
        for example, found, (question, context) in zip(examples, logits, asked.pairs, strict=True):
            spans = tokens.spans_of(context)
            kept = tokens_to_read(found, sentence_starts(example.context, spans), worth)
            text = "".join(example.context[start:end] for start, end in spans[kept].tolist())
            rows.append(
                (
                    "".join(example.answers[0].text.split()) not in text,
                    len(kept) + len(tokens.ids_of(question)),
                )
            )
        lost, read = np.array(rows).T
        print(
            f"{worth:<8}{lost.mean():6.2%}", *(f"{(read * (sureness < sure)).mean():5.0f}" for sure in SURES)
        )

    def scored(source: LogitSource, asked: list[Example]) -> np.ndarray:
        """F1 and the raw probability, (2, question)."""
        found = Reader(source).answer_batch((e.question, e.context) for e in asked)
        pairs = zip(found, asked, strict=True)
        return np.array([(score_answer(a[0].text, e, False)[1], a[0].score) for a, e in pairs]).T

    transformer, sample = Reader.load(arguments.model).source, examples[: arguments.sample]
    transformer = transformer.slow if isinstance(transformer, Cascade) else transformer
    assert isinstance(transformer, NetworkLogits)
    transformer = replace(transformer, decoding=transformer.decoding._replace(calibration=Calibration()))
    read, raw = scored(Cascade(starter.source, transformer, Thresholds(sure=1.1)), sample)
    fast, slow = 100 * scored(starter.source, examples)[0], 100 * read
    print("sure, share answered by the starter, its F1 there, and the cascade's F1 on the sample")
    for sure in SURES:
        stands = sureness >= sure
        f1 = np.where(stands[: len(slow)], fast[: len(slow)], slow).mean()
        print(f"{sure:<8}{stands.mean():6.1%}{fast[stands].sum() / max(stands.sum(), 1):6.1f}{f1:6.1f}")

    stands = sureness[: len(sample)] >= Thresholds().sure
    raw[stands], read[stands] = sureness[: len(sample)][stands], fast[: len(sample)][stands] / 100
    # A question is put to a paragraph near its own: usually on the same subject, and without the answer.
    following = dict(pairwise([*paragraphs, paragraphs[0]]))
    wrong = [replace(e, context=following[e.context]) for e in sample[: round(WRONG_PASSAGES * len(sample))]]
    credit, raw_wrong = scored(Cascade(starter.source, transformer, Thresholds()), wrong)
    fitted = Calibration.fit(np.append(raw, raw_wrong), np.append(read, credit))
    print(fitted, f"gives wrong passages a median of {np.median(fitted.apply(raw_wrong)):.2f}")


if __name__ == "__main__":
    main()
