"""Listen on a port until a signal ends it."""

import os
import re
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import uvicorn

from ansptr.documents.files import check_present
from ansptr.errors import InputError
from ansptr.server.app import build_app
from ansptr.server.guard import is_loopback
from ansptr.server.service import Service

_QUICK_INDEXING = 2  # seconds; requests wait this long for it before they are told to come back
_SHORTEST_TOKEN = 16


def serve(
    paths: Sequence[Path],
    *,
    host: str,
    port: int,
    token: str | None,
    models: Sequence[str],
    feedback: Path | None,
    log_questions: bool,
    announce: Callable[[str], object],
) -> None:
    """`announce` gets the page's address."""
    if not token and not is_loopback(host):
        raise InputError(f"other machines could reach {host!r}, so set ANSPTR_TOKEN to a secret of your own")
    if token and not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},}}", token):
        raise InputError(f"ANSPTR_TOKEN must be {_SHORTEST_TOKEN} or more ASCII characters, with no space")
    check_present(paths)
    with _listen(host, port) as listener, ExitStack() as cleanup:
        service = Service(paths, models, feedback, log_questions)
        config = uvicorn.Config(
            build_app(service, token),
            lifespan="off",
            ws="none",
            log_config=None,  # its own would close every other log handler in the process
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,  # longer than clients and proxies keep a connection, so they close it
        )
        server = uvicorn.Server(config)
        # uvicorn lets requests finish and then raises the signal again, which must not count as a failure.
        earlier = signal.signal(signal.SIGTERM, server.handle_exit)
        cleanup.callback(signal.signal, signal.SIGTERM, earlier)
        if watcher := service.watcher:
            watcher.start(on_failure=lambda: setattr(server, "should_exit", True))
            cleanup.callback(watcher.stop)
            watcher.settled.wait(_QUICK_INDEXING)
        if not server.should_exit:
            name = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
            announce(f"http://{name}:{listener.getsockname()[1]}/")
            server.run([listener])
        if watcher and watcher.failure:
            raise watcher.failure


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"cannot listen on port {port} of {host}: {cause}; see --port and --host") from None
    # asyncio sets this only on sockets of its own. Without it, each reply's body waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
