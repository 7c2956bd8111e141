"""Load `ansptr serve` with many clients while a file is edited, and compare it with `ask_batch`.

python benchmarks/serve_load.py FOLDER QUESTIONS.jsonl... [--collection NAME] [--seconds 300] [--clients 32]
"""

import json
import os
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import psutil

from ansptr import Documents

TOP_K = 3
NOTICE = "serve-load-notice.md"


class Asked(NamedTuple):
    ended: float
    seconds: float
    outcome: str  # same, different or error


class Edit(NamedTuple):
    indexed: float  # seconds after the file was written
    answered: float  # that, and one question's wait in the queue; infinite if the answer was not the new one


def write_notice(folder: Path, edition: int) -> tuple[str, str]:
    """A question and its answer. Editions share no term, so only a new index can find the file.

    They have the same length, so that the scores of other answers do not move.
    """
    subject, answer = f"zorv{edition:04}x of Quib{edition:04}x", f"{482130 + edition}"
    (folder / NOTICE).write_text(f"# Edition{edition:04}x\n\nThe {subject} is {answer}.")
    return f"What is the {subject}?", answer


def ask(connection: HTTPConnection, question: str) -> Any:
    """None for any error."""
    try:
        body = json.dumps({"question": question, "top_k": TOP_K})
        connection.request("POST", "/ask", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        found = json.load(response)
    except OSError, HTTPException:
        connection.close()
        return None
    return found if response.status == 200 else None


def edit(connection: HTTPConnection, folder: Path, edition: int) -> Edit:
    def listing() -> int:
        connection.request("GET", "/status")
        return int(json.load(connection.getresponse())["listing"])

    before, began = listing(), time.perf_counter()
    question, answer = write_notice(folder, edition)
    while listing() == before and time.perf_counter() < began + 60:
        time.sleep(0.1)
    indexed = time.perf_counter() - began
    is_new = any(answer in best["text"] for best in (ask(connection, question) or [])[:1])
    return Edit(round(indexed, 1), round(time.perf_counter() - began, 1) if is_new else np.inf)


def baseline(folder: Path, questions: list[str]) -> tuple[dict[str, Any], float]:
    """Each question's answers, and the questions a second of `ask_batch` once it is warm."""
    documents = Documents.load(folder)
    documents.ask_batch(questions[:5], TOP_K)
    began = time.perf_counter()
    found = documents.ask_batch(questions, TOP_K)
    rate = len(questions) / (time.perf_counter() - began)
    return {q: [each.as_json() for each in f] for q, f in zip(questions, found, strict=True)}, rate


def load(
    port: int, server: psutil.Process, folder: Path, expected: dict[str, Any], seconds: float, clients: int
) -> dict[str, Any]:
    questions, turns = list(expected), count()
    end = time.perf_counter() + seconds

    def client() -> list[Asked]:
        asked = []
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            while (began := time.perf_counter()) < end:
                found = ask(connection, question := questions[next(turns) % len(questions)])
                outcome = "error" if found is None else "same" if found == expected[question] else "different"
                asked.append(Asked(now := time.perf_counter(), now - began, outcome))
        return asked

    def editor() -> list[Edit]:
        edits: list[Edit] = []
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            while time.perf_counter() + seconds / 5 < end:
                time.sleep(seconds / 10)
                edits.append(edit(connection, folder, len(edits) + 1))
        return edits

    with ThreadPoolExecutor(clients + 1) as pool:
        running, editing = [pool.submit(client) for _ in range(clients)], pool.submit(editor)
        megabytes = [round(server.memory_info().rss / 2**20)]
        for _ in range(10):
            time.sleep(seconds / 10)
            megabytes.append(round(server.memory_info().rss / 2**20))
    asked = [each for job in running for each in job.result()]
    median, slow = np.percentile([each.seconds for each in asked], [50, 99])
    return {
        "requests": len(asked),
        "errors": sum(each.outcome == "error" for each in asked),
        "different_answers": sum(each.outcome == "different" for each in asked),
        "per_second": round(sum(each.ended < end and each.outcome != "error" for each in asked) / seconds, 2),
        "median_seconds": round(median, 2),
        "99th_percentile_seconds": round(slow, 2),
        "megabytes_at_each_tenth": megabytes,
        "seconds_until_each_edit_is_indexed": [each.indexed for each in editing.result()],
        "seconds_until_each_edit_is_answered": [each.answered for each in editing.result()],
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it is copied, and not changed")
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--collection", help="only the questions that have this 'collection'")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clients", type=int, default=32)
    arguments = parser.parse_args()
    rows = [json.loads(line) for path in arguments.questions for line in path.read_text().splitlines()]
    questions = [row["question"] for row in rows if arguments.collection in (None, row.get("collection"))]
    with TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        folder = shutil.copytree(arguments.folder, Path(scratch, "documents"), symlinks=True)
        write_notice(folder, 0)
        expected, batch_rate = baseline(folder, questions)
        command = [sys.executable, "-m", "ansptr", "serve", str(folder), "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                port = int(server.stdout.readline().split("/")[2].rpartition(":")[2])
                with closing(HTTPConnection("127.0.0.1", port)) as connection:
                    while ask(connection, questions[0]) is None and server.poll() is None:
                        time.sleep(0.2)
                process = psutil.Process(server.pid)
                result = load(port, process, folder, expected, arguments.seconds, arguments.clients)
            finally:
                server.terminate()
    share = round(result["per_second"] / batch_rate, 2)
    print(json.dumps(result | {"ask_batch_per_second": round(batch_rate, 2), "share_of_ask_batch": share}))


if __name__ == "__main__":
    main()
