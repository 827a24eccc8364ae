"""Routes an HTTP request to a method, to their description or to one of the page's files."""

import asyncio
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.responses import FileResponse, JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bcemo_server.errors import Code, quoted, suggestion
from bcemo_server.service.methods import METHODS_BY_PATH
from bcemo_server.transport.calls.capacity import Allowance
from bcemo_server.transport.calls.gate import Gate
from bcemo_server.transport.http.connect import Method
from bcemo_server.transport.http.page_files import PageFiles
from bcemo_server.transport.http.sites import Sites
from bcemo_server.transport.options import SILENT_SECONDS, Options

_OPENAPI = Path(__file__).with_name("openapi.json")  # `make stubs` writes it.
# The other connections are left for the page's files, and for telling callers that it is full.
_FRACTION_FOR_CALLS = 0.9
# Pictures come as data URLs or, where a run's owner has chosen links, from other sites.
_POLICY = "default-src 'self'; img-src 'self' data: https:; base-uri 'none'; form-action 'none'"
# With this query the page uses no token but a ticket in its address (see its frame.js). A site
# that frames it can therefore make it do nothing that the site could not do by itself.
_FOR_ANY_FRAME = b"frame"


class Application:
    def __init__(self, gate: Gate, options: Options, most_connections: int) -> None:
        self._sites = sites = Sites(options)
        self._prefix = unquote(urlsplit(options.public_url or "").path).rstrip("/")
        calls = Allowance(int(_FRACTION_FOR_CALLS * most_connections), "HTTP connections")
        self._methods: dict[str, ASGIApp] = {
            path: Method(path, method, gate, calls)
            for path, method in METHODS_BY_PATH.items()
            if not method.client_streaming
        }
        self._files = ExceptionMiddleware(PageFiles())
        self._routed = CORSMiddleware(
            self._route, sites.origins, ["GET", "POST"], ["*"], allow_private_network=True
        )
        ancestors = " ".join(["frame-ancestors 'self'", *sites.origins])
        self._headers = {
            "content-security-policy": f"{_POLICY}; {ancestors}",
            "x-content-type-options": "nosniff",
            "referrer-policy": "same-origin",
            "cache-control": "no-cache",  # So an upgrade never mixes old files with new.
            "x-accel-buffering": "no",  # Or nginx would hold a stream's messages back.
        }
        # With --no-auth the page needs no token, and would act as the operator in any frame.
        relaxed = {} if options.no_auth else {"content-security-policy": _POLICY}
        self._frame_headers = self._headers | relaxed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        guards = self._frame_headers if scope["query_string"] == _FOR_ANY_FRAME else self._headers

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(guards)
            await send(message)

        headers = Headers(scope=scope)
        objection = self._sites.objection(headers.get("host", ""), headers.get("origin"))
        handler = _refusal(403, Code.PERMISSION_DENIED, objection) if objection else self._routed
        await handler(scope, receive, send_guarded)

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == self._prefix:  # The page's relative addresses need the slash.
            return await RedirectResponse(quote(f"{self._prefix}/"))(scope, receive, send)
        # A proxy may pass the public URL's path on, or take it off.
        if scope["path"].startswith(f"{self._prefix}/"):
            scope["path"] = scope["path"].removeprefix(self._prefix)
        return await self._handler(scope)(scope, with_upload_timeout(receive, SILENT_SECONDS), send)

    def _handler(self, scope: Scope) -> ASGIApp:
        path, is_post = scope["path"], scope["method"] == "POST"
        if (method := METHODS_BY_PATH.get(path)) is None:
            if not is_post:
                return FileResponse(_OPENAPI) if path == "/openapi.json" else self._files
            message = f"there is no method {quoted(path)}{suggestion(path, self._methods)}"
            return _refusal(404, Code.UNIMPLEMENTED, message)
        if method.client_streaming:
            message = f"{method.name} needs gRPC; here, call GetQuery and SubmitPreference"
            return _refusal(501, Code.UNIMPLEMENTED, message)
        # connectrpc would refuse these too, but with no explanation.
        stem = "application/connect+" if method.server_streaming else "application/"
        kind = Headers(scope=scope).get("content-type", "").partition(";")[0].strip().lower()
        if not is_post or kind not in (f"{stem}json", f"{stem}proto"):
            message = f'send a POST with the header "Content-Type: {stem}json"'
            message += ", and a zero byte and the length before the JSON" * method.server_streaming
            return _refusal(415 if is_post else 405, Code.INVALID_ARGUMENT, message)
        # connectrpc fails on a header that is not UTF-8, such as another local program's cookie.
        scope["headers"] = [header for header in scope["headers"] if header[1].isascii()]
        return self._methods[path]


def with_upload_timeout(receive: Receive, seconds: float) -> Receive:
    """Gives up on an upload that stalls, since its whole size counts against the capacity."""
    limit: float | None = seconds

    async def receive_in_time() -> Message:
        nonlocal limit
        try:
            async with asyncio.timeout(limit):
                message = await receive()
        except TimeoutError:
            return {"type": "http.disconnect"}
        limit = seconds if message.get("more_body") else None
        return message

    return receive_in_time


def _refusal(status: int, code: Code, message: str) -> ASGIApp:
    return JSONResponse({"code": code.name.lower(), "message": message}, status)
