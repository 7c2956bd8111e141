"""What a request must pass before any route sees it, and the headers of every reply."""

import asyncio
import hmac
import re
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ansptr.server.schemas import MAX_BODY_BYTES, refusal

_UPLOAD_SECONDS = 30  # a stalled client would otherwise keep the server from stopping
_PUBLIC = re.compile(r"/(|docs|health|openapi\.json|static/[^/]+)")  # they hold nothing of the user's
_HOST = re.compile(r"(?:\[(.+)\]|([^:]+))(?::\d+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        request = Request(scope, receive)
        try:
            self._check_sender(request.headers, is_public=bool(_PUBLIC.fullmatch(scope["path"])))
            unread: list[Message] = [{"type": "http.request", "body": await _body(request)}]
        except ClientDisconnect:
            return
        except HTTPException as error:
            answer = refusal(error.status_code, error.detail, dict(error.headers or {}))
            await answer(scope, receive, send_with_headers)
            return

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self.app(scope, receive_again, send_with_headers)

    def _check_sender(self, headers: Headers, is_public: bool) -> None:
        host = headers.get("host", "").lower()
        name = _HOST.fullmatch(host)
        # Another site can point its own name at this machine, but it cannot know a token.
        if not self.token and not (name and is_loopback(name[1] or name[2])):
            raise HTTPException(403, "the Host header must be localhost, as this server has no token")
        if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "the Origin header names another site than the Host header")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self.token and not is_public:
            is_right = hmac.compare_digest(given.strip().encode(), self.token.encode())
            if scheme.lower() != "bearer" or not is_right:
                cause = "the token is missing or wrong; send the header 'Authorization: Bearer TOKEN'"
                raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except TimeoutError:
        raise HTTPException(408, f"the body did not arrive within {_UPLOAD_SECONDS} seconds") from None
    # A browser sends this type to another site only if that site allows it.
    if (
        body
        and request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json"
    ):
        raise HTTPException(415, "send JSON, with the header 'Content-Type: application/json'")
    return bytes(body)
