"""What the cascade's two thresholds cost and save, on the articles that the starter's training held out.

python benchmarks/cascade_thresholds.py TENSORS MODEL

TENSORS are SQuAD train's, and MODEL is an imported checkpoint. It has seen these questions, which
flatters it, so the loss shown for letting the starter's answer stand is on the high side.
"""

import random
from argparse import ArgumentParser
from pathlib import Path

import numpy as np

from ansptr import Reader
from ansptr.span.cascade import Cascade, Thresholds, sentence_starts, tokens_to_read, top_probability
from ansptr.span.logits import Pairs
from ansptr.span.scores import score_answer
from ansptr.span.tensors import SpanTensors
from ansptr.text.tokens import tokenize

WORTHS = (0, 0.00003, 0.0001, 0.0002, 0.0003, 0.0005, 0.001, 0.003)
SURES = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.1)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tensors", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--sample", type=int, default=400, help="questions for the transformer to read")
    arguments = parser.parse_args()
    examples = SpanTensors.load(arguments.tensors).valid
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

    def f1_of(reader: Reader, count: int) -> np.ndarray:
        found = reader.answer_batch((e.question, e.context) for e in examples[:count])
        pairs = zip(found, examples, strict=False)
        return np.array([100 * score_answer(a[0].text, e, False)[1] for a, e in pairs])

    never_sure = Cascade(starter.source, Reader.load(arguments.model).source, Thresholds(sure=1.1))
    fast, slow = f1_of(starter, len(examples)), f1_of(Reader(never_sure), arguments.sample)
    print("sure, share answered by the starter, its F1 there, and the cascade's F1 on the sample")
    for sure in SURES:
        stands = sureness >= sure
        f1 = np.where(stands[: len(slow)], fast[: len(slow)], slow).mean()
        print(f"{sure:<8}{stands.mean():6.1%}{fast[stands].sum() / max(stands.sum(), 1):6.1f}{f1:6.1f}")


if __name__ == "__main__":
    main()
