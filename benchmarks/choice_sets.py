"""Where each choice data set's files are, as its publisher lays them out."""

import json
import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ansptr.formats.read import read_dataset
from ansptr.span.scores import normalize

_INSURANCE_POOL = 50


class Files(NamedTuple):
    train: str
    test: str


SETS = {
    **{s: Files(f"mctest/{s}.train.tsv", f"mctest/{s}.test.tsv") for s in ("mc160", "mc500")},
    "wikiqa": Files("wikiqa/WikiQA-train.tsv", "wikiqa/WikiQA-test.tsv"),
    "trecqa": Files("trecqa/jacana/TRAIN.xml", "trecqa/jacana/TEST.xml"),
    **{
        f"babi{n}": Files(f"babi/*/en/qa{n}_*_train.txt", f"babi/*/en/qa{n}_*_test.txt") for n in range(1, 21)
    },
    **{
        f"dialog{n}": Files(f"dialog-babi/*task{n}*trn.txt", f"dialog-babi/*task{n}*tst.txt")
        for n in range(1, 7)
    },
    "dbll": Files("dbll/babi/babi1_p0.5_rl3_*_train.txt", "dbll/babi/babi1_p0.5_rl3_*_test.txt"),
    # These train on their development files.
    "wikimovies": Files(
        "wikimovies/questions/wiki_entities/*_dev.txt", "wikimovies/questions/wiki_entities/*_test.txt"
    ),
    "moviedialog": Files("moviedialog/task2_recs/*_dev.txt", "moviedialog/task2_recs/*_test.txt"),
    "simplequestions": Files("simplequestions/*_valid.txt", "simplequestions/*_test.txt"),
}
NAMES = (*SETS, "insuranceqa", "faq")


def files_of(name: str, data: Path, scratch: Path) -> tuple[Path, Path]:
    """The training file and the test file."""
    if name == "insuranceqa":
        return _insurance_sample(data / "insuranceqa", scratch)
    if name == "faq":
        return _squad_faq(data / "squad/dev-v1.1.json", scratch)
    train, test = (next(data.glob(pattern)) for pattern in SETS[name])
    return train, test


def _insurance_sample(folder: Path, scratch: Path) -> tuple[Path, Path]:
    """The pairs, split as V1 splits their questions. A test question's pool is filled with random answers."""
    words = dict(line.split("\t") for line in (folder / "V1/vocabulary").read_text().splitlines())
    lines = (folder / "V1/question.train.token_idx.label").read_text().splitlines()
    official = {" ".join(words[key] for key in line.split("\t")[0].split()) for line in lines}
    right: dict[str, set[str]] = defaultdict(set)
    for path in sorted(folder.glob("V1-pairs-sample/*.csv")):
        for example in read_dataset(path).examples:
            right[example.question].update(gold.text for gold in example.answers)
    answers = sorted(set().union(*right.values()))
    chance = random.Random(0)
    rows: dict[bool, list[str]] = {True: [], False: []}
    for question, golds in right.items():
        if golds:
            pool = sorted(golds | set(chance.sample(answers, _INSURANCE_POOL - len(golds))))
            pairs = ({"question": question, "answer": text, "label": int(text in golds)} for text in pool)
            rows[question in official] += map(json.dumps, pairs)
    return _write(rows[True], rows[False], scratch)


def _squad_faq(squad: Path, scratch: Path) -> tuple[Path, Path]:
    """Where two questions have one answer, the first makes an entry, and the second is asked."""
    wordings: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for example in read_dataset(squad).examples:
        words = " ".join(normalize(example.question))
        wordings[example.context, example.answers[0].text].setdefault(words, example.question)
    entries = {answer: [*asked.values()] for (_, answer), asked in wordings.items() if len(asked) > 1}
    first, second = (
        [json.dumps({"question": asked[turn], "answer": answer}) for answer, asked in entries.items()]
        for turn in (0, 1)
    )
    return _write(first, second, scratch)


def _write(train: list[str], test: list[str], scratch: Path) -> tuple[Path, Path]:
    paths = scratch / "fit.jsonl", scratch / "held.jsonl"
    for path, lines in zip(paths, (train, test), strict=True):
        path.write_text("\n".join(lines))
    return paths
