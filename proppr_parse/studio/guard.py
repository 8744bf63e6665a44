"""Keeps other sites, and other users of this machine, out of the studio."""

from __future__ import annotations

import secrets

from flask import Flask, Response, abort, request

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(app: Flask, key: str) -> None:
    """The page itself holds nothing of the user's. Everything under /api needs `key`."""

    @app.before_request
    def refuse_strangers() -> None:
        host = request.headers.get("Host", "")
        # Any port, so that a tunnel works. It is the name that another site cannot forge.
        if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            abort(403, "the studio answers only to 127.0.0.1 and localhost")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "the studio does not answer other sites")
        given = request.headers.get("X-Studio-Key", "")
        if request.blueprint and not secrets.compare_digest(given.encode(), key.encode()):
            abort(403, "open the whole address that `proppr-parse studio` printed, with its key")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
