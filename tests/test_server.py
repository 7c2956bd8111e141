import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from select import select

import pytest
from conftest import python, with_package
from server_process import CANAL, HANDBOOK, TOKEN, Server, eventually, reply_to

from ansptr import Ranker, Reader
from ansptr.server.schemas import MAX_BODY_BYTES
from ansptr.server.work import MAX_QUEUED

OPENED = {"question": "When did the canal open?", "context": CANAL}
SLOW = {"question": "When did the canal open?", "context": CANAL * 600}
BUILT = {"question": "When was the mill built?"}
NO_UTF8 = os.fsdecode(b"caf\xe9.txt")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    top = tmp_path_factory.mktemp("served")
    for name in ("docs", "more"):
        (top / name).mkdir()
    (top / "docs/handbook.md").write_text(HANDBOOK)
    (top / "docs/logo.png").write_bytes(b"\x89PNG")
    (top / "docs" / NO_UTF8).write_text("The café sells scones for 3 pounds.")
    (top / "more/canal.txt").write_text(CANAL)
    (top / "secret.txt").write_text("The code of the safe is 7391.")
    (top / "docs/link.txt").symlink_to(top / "secret.txt")
    with Server(".", "../more", cwd=top / "docs") as running:
        yield running


def test_ask_gives_the_list_that_the_command_prints(server):
    command = ("-m", "ansptr", "ask", BUILT["question"], ".", "../more", "--json", "--top-k", 3)
    printed = python(*command, cwd=server.folder, env=with_package()).json
    assert printed[0]["text"] == "1820"
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: server.call("/ask", BUILT | {"top_k": 3}).json, range(8)))
    assert replies == [printed] * 8
    batch = {"questions": [BUILT["question"], " "], "top_k": 3}
    assert server.call("/ask/batch", batch).json == [printed, []]


def test_answer_gives_the_readers_answers_with_offsets_in_code_points(server):
    context = f"🎉🎉 \0{CANAL}"
    found = server.call("/answer", OPENED | {"context": context, "top_k": 2}).json
    assert found == Reader.load().answer(OPENED["question"], context, 2)
    assert context[found[0]["start"] : found[0]["end"]] == "August 1914"
    pairs = [OPENED, OPENED | {"context": ""}]
    assert [[a["text"] for a in each] for each in server.call("/answer/batch", {"pairs": pairs}).json] == [
        ["August 1914"],
        [],
    ]


def test_rank_uses_the_reranker_unless_a_model_is_named(server):
    asked = {"question": "When did the canal open?", "candidates": ["It is long.", "It opened in 1914."]}
    ranked = server.call("/rank", asked).json
    assert ranked == Ranker.load().rank(**asked)
    assert ranked[0]["position"] == 1
    assert server.call("/rank/batch", {"questions": [asked], "top_k": 1}).json == [ranked[:1]]
    assert "no candidates" in server.call("/rank", BUILT).cause(422)


def test_an_faq_is_served_behind_a_token(ansptr, tmp_path):
    rows = ["question,answer", "Where is my parcel?,Use the tracking link.", "How do I pay?,Pay by card."]
    (tmp_path / "faq.csv").write_text("\n".join([*rows, "Can I return it?,Within thirty days."]))
    assert ansptr("run", "faq.csv", "--out", "faq", "--model", "bm25").code == 0
    asked, bearer = {"question": "where is my parcel", "top_k": 1}, f"Bearer {TOKEN}"
    with Server("--model", "faq", "--log-questions", cwd=tmp_path, token=TOKEN) as server:
        for wrong in ("", "Bearer", f"{bearer}x", f"Basic {TOKEN}", "Bearer é"):
            assert "token" in server.call("/rank", asked, authorization=wrong).cause(401)
        routes = server.call("/openapi.json").json["paths"].keys() - {"/health"}
        assert {server.call(route).status for route in routes} == {401}
        [best] = server.call("/rank", asked, authorization=bearer, host="docs.example").json
        assert best["text"] == "Use the tracking link."
        assert server.call("/rank", asked, authorization=bearer, origin="http://other.example").status == 403
        assert "no documents" in server.call("/ask", BUILT, authorization=bearer).cause(404)
        assert "Asked: where is my parcel" in server.log

        # The body is still on its way when the signal comes.
        body = json.dumps(SLOW).encode()
        running = server.send("/answer", body[:9], authorization=bearer, content_length=len(body))
        assert server.call("/health").status == 200
        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: _is_closed(server.port))
        running.send(body[9:])
        assert reply_to(running).json[0]["text"] == "August 1914"
        assert server.process.wait(30) == 0


def _is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "localhost.other.example:80"},
        {"host": "127.0.0.1.other.example"},
        {"host": ""},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
    ],
)
def test_another_site_cannot_read_the_documents(server, headers):
    for route, body in (("/ask", BUILT), ("/files", None), ("/", None)):
        assert "header" in server.call(route, body, **headers).cause(403)


def test_every_name_of_loopback_is_served_under_the_policy(server):
    for host in ("localhost:9000", "[::1]:9000", "LOCALHOST"):
        reply = server.call("/", host=host, origin=f"http://{host}")
        assert reply.status == 200
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert "access-control-allow-origin" not in reply.headers


def test_only_indexed_text_is_served(server):
    files = server.call("/files").json
    assert [each["source"] for each in files["indexed"]] == ["../more/canal.txt", NO_UTF8, "handbook.md"]
    assert [each["source"] for each in files["skipped"]] == ["link.txt", "logo.png"]
    assert server.call("/document", {"source": "../more/canal.txt", "start": 4, "length": 5}).json == {
        "text": "canal",
        "start": 4,
        "total": len(CANAL),
    }
    assert "scones" in server.call("/document", {"source": NO_UTF8}).json["text"]
    for source in ("link.txt", "../secret.txt", str(server.folder.parent / "secret.txt"), "", "\0", "\ud800"):
        assert "not among" in server.call("/document", {"source": source}).cause(404)
    for route in ("/handbook.md", "/static/../app.py", "/static/%2e%2e%2fapp.py"):
        assert "no such route" in server.call(route).cause(404)
    assert "7391" not in str(
        server.call("/ask", {"question": "What is the code of the safe?", "top_k": 9}).json
    )
    assert "safe" not in server.log


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/ask", {"question": " "}, 422, "question is empty"),
        ("/ask", {"question": "x" * 1001}, 422, "question: String should have at most 1000"),
        ("/ask", {"question": "\ud800"}, 422, "surrogate"),
        ("/ask", BUILT | {"top_k": 10**30}, 422, "top_k: Input should be less than or equal to 50"),
        ("/ask", BUILT | {"top_k": float("nan")}, 422, "top_k"),
        ("/ask", BUILT | {"topk": 1}, 422, "topk"),
        ("/ask", BUILT | {"\ud800": 1}, 422, ""),
        ("/ask", b'{"question": ', 422, "not valid JSON"),
        ("/ask", b'{"question": "\xff"}', 400, "body"),
        ("/ask", b'{"top_k": ' + b"9" * 5000 + b"}", 400, "body"),
        ("/ask", b"[" * 100_000, 400, "body"),
        ("/ask", None, 405, "Not Allowed"),
        ("/ask/batch", {"questions": ["a"] * 101}, 422, "at most 100"),
        ("/answer", BUILT, 422, "context: Field required"),
        ("/answer", BUILT | {"context": "x" * 200_001}, 422, "at most 200000"),
        ("/rank", BUILT | {"candidates": ["a", "\x1c"]}, 422, "candidates.1: is blank"),
        ("/rank/batch", {"questions": [BUILT | {"candidates": ["a"] * 600}] * 2}, 422, "1000 candidates"),
        ("/feedback", OPENED | {"answer": "The", "start": 0}, 404, "--feedback"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_bad_request_gets_its_cause(server, route, body, status, cause):
    assert cause in server.call(route, body).cause(status)


def test_a_body_must_be_json_and_within_the_limit(server):
    assert "Content-Type" in server.call("/ask", BUILT, content_type="text/plain").cause(415)
    assert "2,000,000" in server.call("/ask", b"", content_length=MAX_BODY_BYTES + 1).cause(413)
    assert "2,000,000" in server.call("/ask", iter([b" " * MAX_BODY_BYTES, b" "])).cause(413)


def test_a_full_queue_is_refused_and_empties_when_its_clients_leave(server):
    waiting = [server.send("/answer", SLOW) for _ in range(MAX_QUEUED + 40)]
    assert server.call("/health").status == 200
    answered, _, _ = select([each.sock for each in waiting[MAX_QUEUED:]], [], [], 30)
    refused = reply_to(next(each for each in waiting if each.sock is answered[0]))
    for connection in waiting:
        connection.close()
    assert "busy" in refused.cause(503)
    assert refused.headers["retry-after"] == "1"
    eventually(lambda: server.call("/answer", OPENED).status == 200)
    assert "Traceback" not in server.log


def test_batches_take_turns_with_single_questions(server):
    batches = [server.send("/ask/batch", {"questions": [BUILT["question"]] * 100}) for _ in range(9)]
    assert server.call("/ask", BUILT).json[0]["text"] == "1820"
    finished, _, _ = select([each.sock for each in batches], [], [], 0)
    for connection in batches:
        connection.close()
    assert not finished


def test_new_changed_and_removed_files_are_picked_up(server):
    def best():
        return server.call("/ask", {"question": "When does the ferry leave?"}).json[0]["text"]

    notice = server.folder / "ferry.txt"
    notice.write_text("The ferry leaves at noon.")
    eventually(lambda: "noon" in best(), 10)
    notice.write_text("The ferry leaves at dawn.")
    assert "dawn" in best()
    notice.unlink()
    notice.symlink_to(server.folder.parent / "secret.txt")
    assert "7391" not in str(server.call("/document", {"source": "ferry.txt"}).body)
    notice.unlink()
    eventually(lambda: server.call("/status").json["indexed"] == 3, 10)


def test_a_server_that_cannot_start_says_why(ansptr, tmp_path, server, monkeypatch):
    monkeypatch.delenv("ANSPTR_TOKEN", raising=False)
    for host in ("0.0.0.0", "::", ""):
        assert "ANSPTR_TOKEN" in ansptr("serve", "--host", host, "--port", 0).error
    assert "in use" in ansptr("serve", "--port", server.port).error
    assert "no such file" in ansptr("serve", "absent", "--port", 0).error
    assert "at most twice" in ansptr("serve", "--model", "starter", "--model", "starter", "--port", 0).error
    (tmp_path / "empty").mkdir()
    assert "no text" in ansptr("serve", "empty", "--port", 0).error
    monkeypatch.setenv("ANSPTR_TOKEN", "short")
    assert "16 or more" in ansptr("serve", "--port", 0).error
