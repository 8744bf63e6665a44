"""Serves the studio on loopback, and keeps other sites and other users of this machine out."""

from __future__ import annotations

import secrets
import socket
import threading
from contextlib import suppress
from typing import Any, Self

from flask import Flask, Response, abort, request, send_file
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from proppr_parse.explain.page import STYLE
from proppr_parse.studio import opinion_routes, routes, tree_routes
from proppr_parse.studio.bench import Bench
from proppr_parse.studio.workbench import Workbench
from proppr_parse.support.errors import InputError

LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 2**24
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


def make_app(bench: Bench[Any], key: str) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    app.extensions["workbench"] = bench
    guard(app, key)
    app.register_blueprint(routes.api)
    app.register_blueprint(tree_routes.api if isinstance(bench, Workbench) else opinion_routes.api)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("studio.html")

    @app.get("/static/explanation.css")
    def explanation_style() -> Response:
        return send_file(STYLE)

    @app.after_request
    def name_scripts(response: Response) -> Response:
        # Windows may have .js registered as plain text, which browsers refuse to run as a module.
        if response.headers.get("Content-Disposition", "").endswith(".js"):
            response.mimetype = "text/javascript"
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[dict[str, str | None], int]:
        return {"error": error.description}, error.code or 500

    return app


class Server:
    """Serves, and trains the first run, from the start of a `with` block to its end."""

    def __init__(self, bench: Bench[Any], port: int = 0) -> None:
        self.bench, self.key = bench, secrets.token_urlsafe(16)
        try:
            listener = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise InputError(
                f"cannot listen on port {port}: {error.strerror}; choose another --port"
            ) from None
        with listener:
            self.port = listener.getsockname()[1]
            app, handler = make_app(bench, self.key), _QuietHandler
            self._server = make_server(
                LOOPBACK, port, app, True, request_handler=handler, fd=listener.fileno()
            )
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True)

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/#{self.key}"

    def wait(self) -> None:
        """Until Ctrl-C."""
        with suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                self._thread.join(1)  # Windows cannot interrupt a wait without a limit

    def __enter__(self) -> Self:
        self.bench.retrain()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        if self.bench.training:
            self.bench.training.cancel()


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The page polls, and a line for each request would bury the notices."""
