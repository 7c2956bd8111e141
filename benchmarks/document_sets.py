"""Lay out the document benchmark: a folder of files for each collection, and the questions in two halves.

python benchmarks/document_sets.py SETS --packages UNPACKED --data DATA

docs/document-results.md says what UNPACKED and DATA hold.
"""

import json
import random
import shutil
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Question = dict[str, Any]

HALVES = ("tuning", "reporting")
SAMPLE = 100  # questions in each half of a public set
# A collection's folder, the packaged folder that fills it, and the files that are taken.
_PACKAGED = (
    ("python", "python3.11-doc/usr/share/doc/python3.11/html", "*.html"),
    ("git", "git-doc/usr/share/doc/git-doc", "*.html"),
    ("debian", "debian-reference-en/usr/share/debian-reference", "*.html"),
    ("developers", "developers-reference/usr/share/developers-reference", "*.pdf"),
    ("markdown/bun", "bun-types/package/docs", "*.md"),
    ("markdown/npm", "npm/package/docs/content", "*.md"),
)


def read_questions(path: Path) -> list[Question]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_questions(path: Path, questions: list[Question]) -> None:
    path.write_text("".join(json.dumps(question) + "\n" for question in questions))


def _covid(data: Path, folder: Path) -> Iterator[tuple[str, Question]]:
    for number, article in enumerate(json.loads((data / "covid-qa.json").read_text())["data"]):
        [paper] = article["paragraphs"]
        (folder / f"{number}.txt").write_text(paper["context"])
        for asked in paper["qas"]:
            answers = [answer["text"] for answer in asked["answers"]]
            yield str(number), {"question": asked["question"], "answers": answers}


def _manual(data: Path, folder: Path) -> Iterator[tuple[str, Question]]:
    for name, section in json.loads((data / "sections.json").read_text()).items():
        (folder / f"{name}.md").write_text("\n".join([f"# {section['title']}\n", *section["text"], ""]))
    for asked in read_questions(data / "questions.jsonl"):
        files = [f"{name}.md" for name in asked["sections"]]
        yield min(files), {"question": asked["question"], "files": files}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--packages", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    for name, source, pattern in _PACKAGED:
        for path in (arguments.packages / source).rglob(pattern):
            if not path.is_symlink():
                copy = arguments.sets / name / path.relative_to(arguments.packages / source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
    ours = Path(__file__).with_name("document_questions")
    halves = [read_questions(ours / f"{half}.jsonl") for half in HALVES]
    for name, lay_out in (("covid-qa", _covid), ("tv-manual", _manual)):
        (arguments.sets / name).mkdir(exist_ok=True)
        found = list(lay_out(arguments.data / name, arguments.sets / name))
        chance, topics = random.Random(0), sorted({topic for topic, _ in found})
        chance.shuffle(topics)
        for side, half in enumerate(halves):  # no paper or section is asked about in both
            asked = [{"collection": name} | each for topic, each in found if topic in topics[side::2]]
            half += chance.sample(asked, SAMPLE)
    # The others are all large and technical, and the confidence must also hold for a page or two of prose.
    (arguments.sets / "handbook").mkdir(exist_ok=True)
    shutil.copy(ours / "handbook.md", arguments.sets / "handbook")
    halves[0] += read_questions(ours / "handbook.jsonl")
    for name, half in zip(HALVES, halves, strict=True):
        write_questions(arguments.sets / f"{name}.jsonl", half)


if __name__ == "__main__":
    main()
