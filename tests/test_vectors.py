import zipfile

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer

from ansptr import InputError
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


def test_a_large_table_is_read_whole(tmp_path):
    vectors = imported(tmp_path, "".join(f"w{i} {i % 1000} {i // 1000}\n" for i in range(120_000)))
    assert vectors.lookup(["w119999", "w7", "w60001"]).tolist() == [[999, 119], [7, 0], [1, 60]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GLOVE + "pear 1", "line 8 is cut off"),
        (GLOVE + "pear nan 1", "line 8"),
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


def test_a_word_is_the_scaled_sum_of_its_pieces(tmp_path):
    pieces = ["[UNK]", "[CLS]", "[SEP]", "play", "##ing", "work"]
    checkpoint = tmp_path / "bert"
    checkpoint.mkdir()
    BertWordPieceTokenizer({piece: i for i, piece in enumerate(pieces)}).save(
        str(checkpoint / "tokenizer.json")
    )
    table = np.random.default_rng(0).normal(size=(len(pieces), 8)).astype(np.float32)
    save_file({"bert.embeddings.word_embeddings.weight": table}, checkpoint / "model.safetensors")
    vectors = import_checkpoint_vectors(str(checkpoint), tmp_path, 3)
    play, work, playing, working = vectors.lookup(["play", "work", "Playing", "working"])
    assert vectors.dimension == 3
    np.testing.assert_allclose(playing - working, (play - work) / 2**0.5, atol=1e-5)
    assert np.linalg.norm(play - work) > 0.1
