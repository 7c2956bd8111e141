import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ansptr.stages.download import DOWNLOADS

CONTENT = b"the 1 2\n" * 1000


@pytest.fixture
def mirror(tmp_path):
    """A local server's folder and address."""
    folder = tmp_path / "served"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_is_fetched_once(ansptr, mirror, monkeypatch, tmp_path):
    folder, url = mirror
    monkeypatch.setitem(DOWNLOADS, "glove", (url, {"v.txt": f"md5:{hashlib.md5(CONTENT).hexdigest()}"}))
    (folder / "v.txt").write_bytes(CONTENT)
    assert ansptr("download", "glove").out == "data/v.txt\n"
    (folder / "v.txt").unlink()
    assert ansptr("download", "glove").code == 0
    assert (tmp_path / "data/v.txt").read_bytes() == CONTENT


def test_a_missing_or_wrong_file_leaves_nothing(ansptr, mirror, tmp_path):
    folder, url = mirror
    assert "404" in ansptr("download", "glove", "--mirror", url).error
    (folder / "glove.6B.zip").write_bytes(CONTENT)
    assert "does not match the known hash" in ansptr("download", "glove", "--mirror", url).error
    assert not list((tmp_path / "data").iterdir())


def test_a_users_own_file_is_not_replaced(ansptr, mirror, tmp_path):
    (tmp_path / "train-v1.1.json").write_text("edited")
    assert (
        "differs from the published" in ansptr("download", "squad", "--to", ".", "--mirror", mirror[1]).error
    )
    assert (tmp_path / "train-v1.1.json").read_text() == "edited"
