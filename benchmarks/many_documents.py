"""Time `ask` on 30,000 Markdown files: first, later, after one edit, and warm.

python benchmarks/many_documents.py SETS FOLDER

FOLDER is filled once, from the Markdown in SETS with a word in fifty changed. Its index is cleared first.
"""

import os
import random
import re
import resource
import statistics
import time
from argparse import ArgumentParser
from itertools import cycle
from pathlib import Path

from document_sets import read_questions
from measure import measure

from ansptr import Documents
from ansptr.documents.cache import clear

FILES = 30_000
FILE_SIZE = 170_000_000 // FILES


def fill(folder: Path, source: Path) -> None:
    chance = random.Random(0)
    texts = [path.read_text() for path in sorted(source.rglob("*.md"))]
    words = sorted(set(re.findall(r"\b[a-z]{4,9}\b", " ".join(texts))))
    sections = cycle(section for text in texts for section in re.split(r"(?m)^(?=##+ )", text))
    owed = 0
    for number in range(FILES):
        text, owed = f"# Guide to {chance.choice(words)}\n\n", owed + FILE_SIZE
        while len(text) < min(owed, 3 * FILE_SIZE) or len(text) < 500:
            text += next(sections)
        pieces, owed = text.split(" "), owed - len(text.encode())
        for place in chance.sample(range(len(pieces)), len(pieces) // 50):
            if pieces[place].isalpha():
                pieces[place] = chance.choice(words) + chance.choice(["", "", *"aeiouklmnrst"])
        path = folder / str(number // 200) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(" ".join(pieces))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    folder = arguments.folder
    if not folder.exists():
        fill(folder, arguments.sets / "markdown")
    clear([folder])
    asked = read_questions(arguments.sets / "reporting.jsonl")
    questions = [row["question"] for row in asked if row["collection"] == "markdown"]
    for name, question in zip(("first", "later", "later", "after an edit"), questions, strict=False):
        if name == "after an edit":
            with (folder / "0" / "0.md").open("a") as file:
                file.write(f"\nEdited by {os.getpid()}.\n")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds, megabytes, _ = measure("-m", "ansptr", "ask", question, folder)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(
            f"{name}: {seconds:.1f} s, {cpu:.1f} CPU s, {megabytes:.0f} MB in the largest process", flush=True
        )
    documents, walls, began = Documents.load(folder), [], 0.0
    for question in ["What is this?", *questions]:
        start = time.perf_counter()
        documents.ask(question)
        walls.append(time.perf_counter() - start)
        began = began or time.process_time()
    cpu = (time.process_time() - began) / len(questions)
    print(f"warm: {statistics.mean(walls[1:]):.2f} s, {cpu:.2f} CPU s")


if __name__ == "__main__":
    main()
