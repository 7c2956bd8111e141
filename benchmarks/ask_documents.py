"""Ask a folder of SQuAD's paragraphs, with no hint of which one holds the answer.

python benchmarks/ask_documents.py dev-v1.1.json [--copies N] [--no-score]
"""

import random
import resource
import statistics
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

from ansptr import Documents, Reader
from ansptr.formats.example import Dataset
from ansptr.formats.read import read_dataset
from ansptr.span.scores import score


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("squad", type=Path)
    parser.add_argument("--copies", type=int, default=1, help="of each paragraph, to make the folder larger")
    parser.add_argument("--no-score", action="store_true", help="take only time and memory")
    arguments = parser.parse_args()
    examples = read_dataset(arguments.squad).examples
    paragraphs = list(dict.fromkeys(example.context for example in examples))
    asked = random.Random(0).sample(examples, len(examples))
    reader = Reader.load()
    with tempfile.TemporaryDirectory() as folder:
        for number, paragraph in enumerate(paragraphs * arguments.copies):
            Path(folder, f"{number}.txt").write_text(paragraph, encoding="utf-8")
        began = time.perf_counter()
        documents = Documents.load(folder, reader=reader)
        indexing = time.perf_counter() - began

    asking, reading = [], []
    for example in asked[:50]:
        pairs = [(example.question, passage.text) for passage, _ in documents.retrieve(example.question)]
        began = time.perf_counter()
        documents.ask(example.question)
        asking.append(time.perf_counter() - began)
        reader.answer_batch(pairs)
        reading.append(time.perf_counter() - began - asking[-1])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{len(paragraphs) * arguments.copies} files: indexed in {indexing:.1f} s, peak {megabytes:.0f} MiB"
    )
    warm, alone = (1000 * statistics.median(times) for times in (asking, reading))
    print(f"a warm question: {warm:.0f} ms; reading its passages alone: {alone:.0f} ms", flush=True)

    if arguments.no_score:
        return
    found = documents.ask_batch([example.question for example in asked])
    print(score(Dataset(asked), {e.id: best.text for e, (best,) in zip(asked, found, strict=True)}))


if __name__ == "__main__":
    main()
