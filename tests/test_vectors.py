import gzip
import logging
import zipfile

import ml_dtypes
import numpy as np
import pytest
from conftest import python, with_package
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer

from ansptr import InputError
from ansptr.store import hub
from ansptr.vocabulary.checkpoint_vectors import import_checkpoint_vectors
from ansptr.vocabulary.glove import import_glove

GLOVE = 'the 1 2\nApple 3 4\napple 5 6\n. . . 7 8\ncafe 9 10\n" 11 12\nthe 0 0\n'


def imported(tmp_path, content, dimension=None):
    (tmp_path / "glove.txt").write_bytes(content.encode())
    return import_glove(tmp_path / "glove.txt", tmp_path, dimension)


@pytest.mark.parametrize(
    "content",
    [GLOVE, "\ufeff" + GLOVE.replace("\n", " \r\n\r\n"), "7 2\n" + GLOVE, GLOVE.strip()],
    ids=["plain", "windows", "word2vec header", "no last newline"],
)
def test_lookup_prefers_the_exact_spelling(tmp_path, content):
    found = imported(tmp_path, content).lookup(["the", "The", "Apple", "APPLE", ". . .", "Café", "“", "zzz"])
    assert found.tolist() == [[1, 2], [1, 2], [3, 4], [5, 6], [7, 8], [9, 10], [11, 12], [0, 0]]


def test_words_may_hold_spaces_and_numbers(tmp_path):
    words = ["the", "at name@domain.com", ". . .", "2 1/2", "web 2.0", "1\xa00.125", "\x85"]
    found = imported(tmp_path, "".join(f"{word} {i}.0001 0.5000\n" for i, word in enumerate(words))).lookup(
        words
    )
    assert found[:, 0].round().tolist() == list(range(len(words)))


def word2vec_binary(table, line_end=b"\n"):
    records = (f"é{i} ".encode() + row.astype("<f4").tobytes() + line_end for i, row in enumerate(table))
    return b"%d %d\n" % table.shape + b"".join(records)


def fasttext_text(table):
    lines = (f"é{i} {' '.join(map(str, row.tolist()))} \n" for i, row in enumerate(table))
    return b"%d %d\n" % table.shape + "".join(lines).encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("write", [word2vec_binary, lambda table: word2vec_binary(table, b""), fasttext_text])
def test_word2vecs_and_fasttexts_files_are_read(tmp_path, monkeypatch, write, pack):
    monkeypatch.setattr("ansptr.formats.large_files._BLOCK_BYTES", 333)
    table = np.random.default_rng(0).normal(size=(300, 5))
    (tmp_path / "saved").write_bytes(pack(write(table)))
    found = import_glove(tmp_path / "saved", tmp_path, None).lookup([f"é{i}" for i in range(300)])
    np.testing.assert_allclose(found, table, atol=2e-3)
    (tmp_path / "saved").write_bytes(pack(write(table))[:-30])
    with pytest.raises(InputError, match=r"saved: .*cut off"):
        import_glove(tmp_path / "saved", tmp_path, None)


def test_a_large_table_is_read_whole(tmp_path):
    vectors = imported(tmp_path, "".join(f"w{i} {i % 1000} {i // 1000}\n" for i in range(120_000)))
    assert vectors.lookup(["w119999", "w7", "w60001"]).tolist() == [[999, 119], [7, 0], [1, 60]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GLOVE + "pear 1", "line 8 is cut off"),
        (GLOVE + "pear nan 1", "line 8"),
        (GLOVE + "pear 1 2 3\n", "line 8"),
        ("a 0.1234 0.5678\nb 0.1234 0.5678 0.9012 0.3456\n", "line 2"),
        ("a 0.1234 0.5678\nb 0.12c 0.9012 0.3456 0.7890\n", "line 2"),
        ("a 0.1234 0.5678 0.9012\nb 0.1234 0.5678\n", "line 2"),
        ("2 3\na 1 2\nb 3 4\n", "line 2"),
        ("", "not a GloVe file"),
        ('{"data": [1, 2]}', "not a GloVe file"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"glove.txt: {cause}"):
        imported(tmp_path, content)


def test_a_zip_gives_its_widest_file_or_the_one_asked_for(tmp_path):
    path = tmp_path / "glove.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("glove.3d.txt", "the 1 2 3\n")
        archive.writestr("glove.2d.txt", GLOVE)
        archive.writestr("README", "About these vectors")
    assert import_glove(path, tmp_path, None).lookup(["the"]).tolist() == [[1, 2, 3]]
    assert import_glove(path, tmp_path, 2).lookup(["the"]).tolist() == [[1, 2]]
    with pytest.raises(InputError, match=r"dimensions are \[2, 3\]"):
        import_glove(path, tmp_path, 50)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="cut off"):
        import_glove(path, tmp_path, None)


def write_checkpoint(folder, kind=np.float32, padded=False):
    pieces = ["[UNK]", "[CLS]", "[SEP]", "play", "##ing", "work"]
    folder.mkdir()
    tokenizer = BertWordPieceTokenizer({piece: i for i, piece in enumerate(pieces)})
    if padded:
        tokenizer.enable_padding(length=128)
        tokenizer.enable_truncation(3)
    tokenizer.save(str(folder / "tokenizer.json"))
    table = np.random.default_rng(0).integers(-8, 8, (len(pieces), 8)).astype(np.float32).astype(kind)
    save_file({"bert.embeddings.word_embeddings.weight": table}, folder / "model.safetensors")
    return str(folder)


@pytest.mark.parametrize("saved", [{}, {"padded": True}, {"kind": ml_dtypes.bfloat16}], ids=str)
def test_a_word_is_the_scaled_sum_of_its_pieces(tmp_path, saved):
    vectors = import_checkpoint_vectors(write_checkpoint(tmp_path / "bert", **saved), tmp_path, 3)
    play, work, playing, long = vectors.lookup(["play", "work", "Playing", "workinginging"])
    assert vectors.dimension == 3
    np.testing.assert_allclose(2 * long - work, 3 * (playing * 2**0.5 - play), atol=1e-5)
    assert np.linalg.norm(play - work) > 0.1


def test_bfloat16_is_read_before_tensorflow_is_imported(tmp_path):
    checkpoint = write_checkpoint(tmp_path / "bert", ml_dtypes.bfloat16)
    script = "import pathlib, ansptr.vocabulary.checkpoint_vectors as module\n"
    script += f"print(module.import_checkpoint_vectors({checkpoint!r}, pathlib.Path(), 3).dimension)"
    assert python("-c", script, cwd=tmp_path, env=with_package()).json == 3


def test_a_quantised_checkpoint_is_refused(tmp_path):
    with pytest.raises(InputError, match="is quantised"):
        import_checkpoint_vectors(write_checkpoint(tmp_path / "bert", ml_dtypes.float8_e4m3fn), tmp_path, 3)


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """What was asked of a Hub whose branches move after every download."""
    asked = []

    def snapshot_download(name, revision, allow_patterns, tqdm_class):
        asked.append((name, revision))
        tqdm_class(total=1, desc="Fetching", disable=False).close()
        return tmp_path / (revision if len(revision or "") == 40 else str(len(asked)) * 40)

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    monkeypatch.setattr(hub, "_commits", dict(hub.PINNED))
    return asked


@pytest.mark.parametrize(
    ("source", "revision"),
    [
        ("some/model", None),
        ("some/model@v1.0", "v1.0"),
        ("some/model@refs/pr/2", "refs/pr/2"),
        ("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf"),
        ("deepset/tinyroberta-squad2@main", "main"),
    ],
)
def test_all_of_a_checkpoints_files_come_from_one_commit(downloads, source, revision):
    assert hub.fetch(source, ["config.json"]) == hub.fetch(source, [hub.WEIGHTS])
    assert downloads[0] == (source.split("@")[0], revision)


@pytest.mark.parametrize("level", [logging.WARNING, logging.INFO])
def test_the_hubs_progress_shows_only_with_ours(downloads, caplog, capsys, level):
    with caplog.at_level(level, "ansptr"):
        hub.fetch("some/model", ["config.json"])
    assert ("Fetching" in capsys.readouterr().err) == (level == logging.INFO)
