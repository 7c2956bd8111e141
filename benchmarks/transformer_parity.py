"""Imported checkpoints' float32 logits beside transformers' own, on real passages.

python benchmarks/transformer_parity.py dev-v1.1.json CHECKPOINT...

Ours are relative to the first marker's logit, so theirs are made so too.
"""

import random
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import torch
from measure import measure
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from ansptr.formats.read import read_dataset
from ansptr.runtimes.saved_model import restore
from ansptr.runtimes.startup import start_tensorflow
from ansptr.text.tokens import tokenize
from ansptr.vocabulary.features import pad
from ansptr.vocabulary.stored import load_vocabulary

TOLERANCE = 1e-3


def largest_gap(checkpoint: str, model: Path, questions: list[str], contexts: list[str]) -> float:
    vocabulary = load_vocabulary(model)
    passage, question = (
        pad([pieces.ids_of(i) for i in range(len(questions))])
        for pieces in (vocabulary.encode(texts, tokenize(texts)) for texts in (contexts, questions))
    )
    ours = restore(model, onednn=True)(vocabulary.featurizer([])(passage, question))
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    original = AutoModelForQuestionAnswering.from_pretrained(checkpoint).eval()
    gaps = []
    for i, pair in enumerate(zip(questions, contexts, strict=True)):
        row = tokenizer(*pair, return_tensors="pt")
        with torch.inference_mode():
            theirs = original(**row)
        in_passage = np.array(row.sequence_ids()) == 1
        for name in ("start_logits", "end_logits"):
            logits = theirs[name][0].numpy()
            gaps.append(np.abs(ours[name][i, : in_passage.sum()] - (logits[in_passage] - logits[0])).max())
    return float(max(gaps))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("checkpoints", nargs="+")
    parser.add_argument("--sample", type=int, default=6)
    arguments = parser.parse_args()
    fitting = [
        example for example in read_dataset(arguments.questions).examples if len(example.context) < 1000
    ]
    examples = random.Random(0).sample(fitting, arguments.sample)
    start_tensorflow()
    for checkpoint in arguments.checkpoints:
        with tempfile.TemporaryDirectory() as scratch:
            measure("-m", "ansptr", "import", checkpoint, model := Path(scratch, "model"))
            gap = largest_gap(
                checkpoint, model, [e.question.strip() for e in examples], [e.context for e in examples]
            )
        print(f"{checkpoint}: logits differ by at most {gap:.1e}", flush=True)
        if gap > TOLERANCE:
            raise SystemExit(1)


if __name__ == "__main__":
    main()
