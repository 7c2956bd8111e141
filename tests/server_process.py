"""`ansptr serve` as a real process on a free port of loopback."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from conftest import with_package

CANAL = "The canal opened in August 1914. It is 82 km long."
TOKEN = "a-secret-for-the-tests"
HANDBOOK = """\
# Handbook

## The hall

🎉🎉 Welcome. The deposit is returned within fourteen days. The hall seats 120 people.

## The mill

The mill was built in 1820 by Martha Quill. It closed in 1931.
"""


class Reply(NamedTuple):
    status: int
    body: Any
    headers: Any

    @property
    def json(self):
        assert self.status == 200, self.body
        return self.body

    def cause(self, status):
        assert self.status == status, self.body
        return self.body["error"]


def eventually(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Server:
    def __init__(self, *arguments, cwd, token="", wait=True):
        self.folder, self._log = cwd, tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-m", "ansptr", "serve", "--port", "0", *map(str, arguments)],
            cwd=cwd,
            env=with_package() | {"ANSPTR_TOKEN": token},
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        announced = self.process.stdout.readline()
        assert announced.startswith("Serving at http://127.0.0.1:"), self.log
        self.url = announced.split()[2]
        self.port = int(self.url.rpartition(":")[2].strip("/"))
        if wait:
            eventually(lambda: self.call("/health").status == 200)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        self._log.close()

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def send(self, route, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        content = json.dumps(body) if isinstance(body, dict | list) and body else body
        named = {"content-type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
        connection.request("GET" if body is None else "POST", route, content, named)
        return connection

    def call(self, route, body=None, **headers):
        return reply_to(self.send(route, body, **headers))


def reply_to(connection):
    with closing(connection), connection.getresponse() as response:
        content = response.read().decode()
    is_json = response.headers["content-type"] == "application/json"
    return Reply(response.status, json.loads(content) if is_json else content, response.headers)
