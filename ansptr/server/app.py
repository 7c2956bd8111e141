"""The routes and the page as one application, whose every error is JSON with a cause."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from ansptr import __version__
from ansptr.errors import InputError
from ansptr.server.guard import Guard
from ansptr.server.routes import router
from ansptr.server.schemas import refusal
from ansptr.server.service import Service

_STATIC = Path(__file__).with_name("static")
_PAGES = {"index.html": "/", "docs.html": "/docs"}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def build_app(service: Service, token: str | None) -> Guard:
    # FastAPI's own pages of docs load their scripts from the network.
    app = FastAPI(title="ansptr", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.service = service
    # The guard checks the token. This only declares it in the OpenAPI document.
    app.include_router(router, dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [])
    for file in _STATIC.iterdir():
        if file.suffix in _TYPES:
            app.add_route(
                _PAGES.get(file.name, f"/static/{file.name}"), _sender(file), include_in_schema=False
            )
    for kind in (HTTPException, RequestValidationError, InputError, Exception):
        app.add_exception_handler(kind, _refuse)
    return Guard(app, token)


def _sender(file: Path) -> Callable[[Request], Awaitable[Response]]:
    content = file.read_bytes()

    async def send(_: Request) -> Response:
        return Response(content, media_type=_TYPES[file.suffix])

    return send


async def _refuse(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            cause = "there is no such route; see /docs" if error.detail == "Not Found" else error.detail
            return refusal(error.status_code, cause, dict(error.headers or {}))
        case RequestValidationError():
            return refusal(422, "; ".join(map(_cause, error.errors()[:3])))
        case InputError():
            return refusal(422, str(error))
    return refusal(500, f"the server failed with {type(error).__name__}; its log has the details")


def _cause(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"the body is not valid JSON: {problem['ctx']['error']} at character {problem['loc'][-1]}"
    where = ".".join(str(part)[:60] for part in problem["loc"][1:]) or "the body"
    if problem["type"] == "string_unicode":
        return f"{where}: holds half of a surrogate pair, which is no character"
    if problem["type"] == "string_pattern_mismatch":
        return f"{where}: is blank"
    return f"{where}: {problem['msg'].removeprefix('Value error, ')}"
