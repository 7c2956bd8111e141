"""SQuAD 2.0 scores on a fixed sample: one of our readers, or an int8 peer from build_peer.py.

python benchmarks/abstention.py dev-v2.0.json accurate
python benchmarks/abstention.py dev-v2.0.json deepset/tinyroberta-squad2 --peer
"""

import json
import random
from argparse import ArgumentParser
from pathlib import Path

from ansptr.formats.example import Dataset
from ansptr.formats.read import read_dataset
from ansptr.runtimes.cores import cores
from ansptr.span.scores import score


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("model")
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--sample", type=int, default=2000)
    arguments = parser.parse_args()
    examples = random.Random(0).sample(read_dataset(arguments.questions).examples, arguments.sample)
    pairs = [(example.question, example.context) for example in examples]
    if arguments.peer:
        from int8_peer import Int8Peer

        texts = Int8Peer(arguments.model, cores()).answer_batch(pairs, abstain=True)
    else:
        from ansptr import Reader

        found = Reader.load(arguments.model).answer_batch(pairs, abstain=True)
        texts = [answers[0].text if answers else "" for answers in found]
    predictions = {example.id: text for example, text in zip(examples, texts, strict=True)}
    print(json.dumps(score(Dataset(examples, abstains=True), predictions), indent=2))


if __name__ == "__main__":
    main()
