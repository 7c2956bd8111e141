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
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer

from ansptr import Reader
from ansptr.cli.main import main
from ansptr.formats.read import read_dataset
from ansptr.progress import log
from ansptr.stages.import_checkpoint import import_checkpoint
from ansptr.stages.midprocess import midprocess
from ansptr.stages.preprocess import preprocess
from ansptr.store.builtin import SAMPLE_TEST, SAMPLE_TRAIN
from ansptr.text.tokens import tokenize

ROOT = Path(__file__).parents[1]
os.environ["HF_HUB_OFFLINE"] = "1"  # a test that downloads does so in a process of its own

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


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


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


# Runs a script as if only a bundle's requirements were installed.
ONLY_REQUIREMENTS = """
import runpy, sys
sys.argv.pop(0)
required = open(sys.argv[0].replace("predict.py", "requirements.txt")).read()
others = "keras sklearn platformdirs pooch bm25s jinja2 matplotlib safetensors tokenizers pypdfium2"
for name in others.split():
    if name not in required:
        sys.modules[name] = None
sys.path.insert(0, sys.argv[0].removesuffix("predict.py"))
runpy.run_path(sys.argv[0], run_name="__main__")
used = [module.__file__ for name, module in sys.modules.items() if name.startswith("ansptr")]
assert all(path.startswith(sys.path[0]) for path in used), used
"""


def python_without_extras(bundle, *arguments, cwd):
    return python("-c", ONLY_REQUIREMENTS, bundle / "predict.py", *arguments, cwd=cwd)


def with_package():
    return os.environ | {"PYTHONPATH": str(ROOT)}


@pytest.fixture(scope="session")
def starter():
    return Reader.load("starter")


@pytest.fixture(scope="session")
def compact():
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


@pytest.fixture(scope="session")
def tensors(tmp_path_factory, glove):
    folder = tmp_path_factory.mktemp("stages")
    preprocess(SAMPLE_TRAIN, folder / "tokens")
    midprocess(folder / "tokens", folder / "tensors", vectors=str(glove))
    return folder / "tensors"


@pytest.fixture(scope="session")
def transformer(tmp_path_factory):
    """The folder of a tiny RoBERTa with random weights."""
    folder = tmp_path_factory.mktemp("transformer")
    import_checkpoint(write_checkpoint(folder / "checkpoint", "roberta"), folder / "model")
    return folder / "model"


HEADS = 2
BERT_BLOCK = "attention.self.query attention.self.key attention.self.value attention.output.dense "
BERT_BLOCK += "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
DISTILBERT_BLOCK = "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
DISTILBERT_BLOCK += "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm"


def block_names(family, layer):
    stack, names = ("transformer", DISTILBERT_BLOCK) if family == "distilbert" else ("encoder", BERT_BLOCK)
    return [f"{family}.{stack}.layer.{layer}.{name}" for name in names.split()]


def write_checkpoint(folder, family):
    """Laid out as transformers saves one, with a tokeniser in each of the three ways that they come."""
    folder.mkdir()
    tokenizer = ByteLevelBPETokenizer() if family == "roberta" else BertWordPieceTokenizer()
    markers = {"special_tokens": ["<s>", "<pad>", "</s>"]} if family == "roberta" else {}
    texts = [example.context for example in read_dataset(SAMPLE_TRAIN).examples]
    tokenizer.train_from_iterator(texts, vocab_size=500, show_progress=False, **markers)
    if family == "distilbert":
        tokenizer.save(str(folder / "tokenizer.json"))
    else:
        tokenizer.save_model(str(folder))

    names = ("hidden_size", "intermediate_size", "num_attention_heads", "num_hidden_layers")
    names = ("dim", "hidden_dim", "n_heads", "n_layers") if family == "distilbert" else names
    config = dict(zip(names, (8, 12, HEADS, 2), strict=True))
    config |= {"model_type": family, "vocab_size": 500, "max_position_embeddings": 514}
    (folder / "config.json").write_text(json.dumps(config))
    layers = {f"{family}.embeddings.LayerNorm": (8,), "qa_outputs": (2, 8)}
    for layer in range(2):
        layers |= zip(block_names(family, layer), [(8, 8)] * 4 + [(8,), (12, 8), (8, 12), (8,)], strict=True)
    shapes = {f"{name}.weight": shape for name, shape in layers.items()}
    shapes |= {f"{name}.bias": shape[:1] for name, shape in layers.items()}
    tables = {"word": 500, "position": 514} | {"bert": {"token_type": 2}, "roberta": {"token_type": 1}}.get(
        family, {}
    )
    shapes |= {f"{family}.embeddings.{name}_embeddings.weight": (rows, 8) for name, rows in tables.items()}
    chance = np.random.default_rng(0)
    weights = {
        name: chance.normal("orm.weight" in name, 0.3, shape).astype("float32")
        for name, shape in shapes.items()
    }
    save_file(weights, folder / "model.safetensors")
    return folder


def write_squad(path, rows, version="1.1"):
    """Rows are (id, question, context, answer); an answer of None is impossible."""
    articles = []
    for key, question, context, answer in rows:
        answers = [] if answer is None else [{"text": answer, "answer_start": context.find(answer)}]
        entry = {"id": key, "question": question, "answers": answers, "is_impossible": answer is None}
        articles.append({"title": context[:20], "paragraphs": [{"context": context, "qas": [entry]}]})
    path.write_text(json.dumps({"version": version, "data": articles}))
    return path
