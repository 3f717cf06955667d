"""Let in only the page that was opened from the printed address."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Checks the host, the origin and the token, which is the first part of every path.

    A cookie could not carry the token: browsers send those to every port of a host.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._origins = {_origin(f"http://{name}:{port}") for name in (LOOPBACK, "localhost")}
        self._root = f"/{secrets.token_urlsafe(24)}"
        self._ticket = f"/{secrets.token_urlsafe(24)}"
        self._ticket_is_spent = False
        self.address = f"http://{LOOPBACK}:{port}{self._root}/"
        self.launch_address = f"http://{LOOPBACK}:{port}{self._ticket}"
        """Leads to `address` once. Other users can read a browser's command line."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self._answer(Headers(scope=scope), scope["path"]) or self._app
        await app({**scope, "root_path": self._root}, receive, send_with_headers)

    def _answer(self, headers: Headers, path: str) -> Response | None:
        """None lets the request through."""
        asked = _origin(f"http://{headers.get('host')}")
        if asked not in self._origins or _origin(headers.get("origin", asked)) != asked:
            return PlainTextResponse("vseg review answers only its own page.", 403)
        if _same(path[: len(self._root) + 1], f"{self._root}/"):
            return None
        if _same(path, self._ticket) and not self._ticket_is_spent:
            self._ticket_is_spent = True
        elif not _same(path, self._root):
            return PlainTextResponse("Open the whole address that vseg review printed.", 403)
        return RedirectResponse(f"{self._root}/")


def _origin(url: str) -> str:
    """In its normal form (RFC 9110, 4.2.3): clients may leave HTTP's own port out."""
    return url.lower().removesuffix(":80")


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
