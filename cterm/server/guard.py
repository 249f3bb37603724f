"""What every request passes through: who may ask, how much, and what a browser may do with the answer."""

import ipaddress
import logging
import re
import secrets
import traceback
from collections.abc import Iterable
from contextlib import suppress

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cterm.server.common import MAX_BODY_BYTES, MAX_UPLOAD_BYTES
from cterm.server.faults import fault

log = logging.getLogger("cterm")

_Host = str | ipaddress.IPv4Address | ipaddress.IPv6Address

_LOCAL_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors "
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, token: str | None, hosts: Iterable[str]) -> None:
        self._app, self._token, self._hosts = app, token, {"localhost", *map(_host, hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        # OpenRefine's page runs on this machine, on a port of its own. These routes change nothing.
        is_shared, origin = scope["path"].startswith("/reconcile"), request.headers.get("origin", "")
        is_friend = is_shared and bool(_LOCAL_ORIGIN.fullmatch(origin))
        limit = MAX_UPLOAD_BYTES if scope["path"] == "/jobs" else MAX_BODY_BYTES
        too_large = (
            f"The request is larger than the limit of {limit // 10**6} MB. Split it, or use the command line."
        )
        received, has_started = 0, False

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def marked(message: Message) -> None:
            nonlocal has_started
            if message["type"] == "http.response.start":
                has_started, headers = True, MutableHeaders(scope=message)
                framers = "http://localhost:* http://127.0.0.1:*" if is_shared else "'none'"
                headers.update({**_HEADERS, "Content-Security-Policy": _POLICY + framers})
                if is_friend:
                    headers["Access-Control-Allow-Origin"] = origin
            await send(message)

        refusal = self._refusal(request, is_friend)
        if refusal is None and int(request.headers.get("content-length", 0)) > limit:
            refusal = fault(request, 413, too_large)
        try:
            await (refusal or self._app)(scope, counted, marked)
        except Exception as error:
            # Where it happened, but not its message, which may quote a term.
            log.error(
                "A request failed with %s:\n%s",
                type(error).__name__,
                "".join(traceback.format_tb(error.__traceback__)[-4:]),
            )
            if not has_started:
                await fault(request, 500, "cterm failed on this request. Its terminal shows where.")(
                    scope, receive, marked
                )

    def _refusal(self, request: Request, is_friend: bool) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._is_own(_host(host), request.scope):
            return fault(
                request, 403, "This server does not answer to that host name. Add it with --allow-host."
            )
        is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") or (
            origin is not None and origin.partition("://")[2] != host
        )
        if request.method not in ("GET", "HEAD") and is_foreign and not is_friend:
            return fault(request, 403, "This came from another site's page, and is refused.")
        if self._token is None:
            return None
        in_address = request.query_params.get("token")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        given = in_address or bearer or request.cookies.get("cterm_token", "")
        if not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
            refusal = fault(
                request,
                401,
                "This server needs its token. Open /?token=TOKEN, or send Authorization: Bearer TOKEN.",
            )
            refusal.headers["WWW-Authenticate"] = "Bearer"
            return refusal
        if in_address and request.scope["path"] == "/":
            signed_in = RedirectResponse("/", 303)
            signed_in.set_cookie("cterm_token", self._token, httponly=True, samesite="lax")
            return signed_in
        return None

    def _is_own(self, host: _Host, scope: Scope) -> bool:
        """Whether it was given, is loopback, or is the address on which the request arrived."""
        if host in self._hosts:
            return True
        arrival, _ = scope.get("server") or ("", None)
        return not isinstance(host, str) and (host.is_loopback or host == _host(arrival))


def _host(text: str) -> _Host:
    """A name in small letters or an address, without its port."""
    with_port = re.fullmatch(r"(?:\[(.*)\]|([^:]*))(?::\d+)?", text)
    name = (with_port[1] or with_port[2] or "") if with_port else text
    with suppress(ValueError):
        address = ipaddress.ip_address(name.partition("%")[0] if ":" in name else name)
        # A server that listens on :: sees an IPv4 address as ::ffff:ADDRESS.
        return getattr(address, "ipv4_mapped", None) or address
    return name.lower()
