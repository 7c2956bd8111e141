"""How long an FAQ takes to be ready, and a question to it. Its rows are made from SQuAD's training file.

python benchmarks/faq_speed.py train-v1.1.json --rows 5000 --words 100
"""

import csv
import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from ansptr import Documents
from ansptr.choice.sentence_encoder import SentenceEncoder
from ansptr.documents.cache import clear
from ansptr.formats.read import read_dataset

_ASKED = 50


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("squad", type=Path)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--words", type=int, default=100, help="in an answer, at most")
    arguments = parser.parse_args()
    examples = read_dataset(arguments.squad).examples
    SentenceEncoder.load()  # its download is not timed
    with TemporaryDirectory() as scratch:
        with (path := Path(scratch, "faq.csv")).open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["question", "answer"])
            for each in examples[: arguments.rows]:
                words = f"{each.answers[0].text}. {each.context}".split()
                table.writerow([each.question, " ".join(words[: arguments.words])])
        for name in ("first", "later"):
            before, command = os.times(), [sys.executable, "-m", "ansptr", "ask", "Who won?", str(path)]
            subprocess.run(command, check=True, capture_output=True)
            _, _, user, system, wall = (b - a for a, b in zip(before, os.times(), strict=True))
            print(f"A {name} ask, as a whole process: {wall:.1f} s, {user + system:.1f} CPU s", flush=True)
        faq, times = Documents.load(path), []
        for each in examples[-_ASKED:]:
            began = time.perf_counter()
            faq.ask(each.question)
            times.append(time.perf_counter() - began)
        print(f"A question once loaded: median {statistics.median(times):.3f} s, longest {max(times):.3f} s")
        clear([path])


if __name__ == "__main__":
    main()
