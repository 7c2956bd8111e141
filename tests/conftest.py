import json
import logging
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings

from ansptr import Reader
from ansptr.builtin import SAMPLE_TEST, SAMPLE_TRAIN
from ansptr.cli.main import main
from ansptr.formats.read import read_dataset
from ansptr.progress import log
from ansptr.text.tokens import tokenize

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one line of a refusal."""
        assert self.code != 0
        assert "Traceback" not in self.err
        return self.err.strip().splitlines()[-1]


@pytest.fixture
def ansptr(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, which saves importing TensorFlow each time."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ansptr", *map(str, arguments)])
        code, message = 0, ""
        try:
            main()
        except SystemExit as stop:
            code, message = (1, stop.code) if isinstance(stop.code, str) else (stop.code, "")
        finally:
            log.handlers.clear()
            log.setLevel(logging.NOTSET)
            log.propagate = True
        out, err = capsys.readouterr()
        return Outcome(code, out, err + message)

    return run


def python(*arguments, cwd, **options):
    """Runs a real process."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300, **options)
    return Outcome(done.returncode, done.stdout, done.stderr)


def with_package():
    return os.environ | {"PYTHONPATH": str(ROOT)}


@pytest.fixture(scope="session")
def starter():
    return Reader.load()


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    """Random 12-d vectors for the words of both sample files."""
    examples = read_dataset(SAMPLE_TRAIN).examples + read_dataset(SAMPLE_TEST).examples
    words = sorted({w.lower() for w in tokenize(f"{e.question} {e.context}" for e in examples).words if w})
    vectors = np.random.default_rng(0).normal(0, 0.6, (len(words), 12))
    path = tmp_path_factory.mktemp("vectors") / "glove.txt"
    path.write_text(
        "".join(f"{w} {' '.join(f'{x:.4f}' for x in v)}\n" for w, v in zip(words, vectors, strict=True))
    )
    return path


def write_squad(path, rows, version="1.1"):
    """Rows are (id, question, context, answer); an answer of None is impossible."""
    articles = []
    for key, question, context, answer in rows:
        answers = [] if answer is None else [{"text": answer, "answer_start": context.find(answer)}]
        entry = {"id": key, "question": question, "answers": answers, "is_impossible": answer is None}
        articles.append({"title": context[:20], "paragraphs": [{"context": context, "qas": [entry]}]})
    path.write_text(json.dumps({"version": version, "data": articles}))
    return path
