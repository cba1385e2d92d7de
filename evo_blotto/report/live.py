"""The live page and its server, which answers only this machine and only its own page."""

import json
import re
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from evo_blotto.report.templating import deflated, pages
from evo_blotto.settings import InputError
from evo_blotto.views.live import Watchable

MOST_BYTES = 10_000
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; frame-ancestors 'none'"
)


class LiveServer(ThreadingHTTPServer):
    """Threads, since a browser opens connections that it leaves idle. They share a lock."""

    def __init__(self, show: Watchable, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Visit)
        except OSError as error:
            raise InputError(
                f"port {port} can't be used: {error.strerror}. Choose another, or 0 for any"
            ) from None
        self.show = show
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A tab was closed.
            super().handle_error(request, client_address)

    def scene(self) -> dict[str, Any]:
        scene = self.show.scene()
        return scene._asdict() | {"squares": deflated(scene.squares, 1), "side": len(scene.squares)}


class _Visit(BaseHTTPRequestHandler):
    server: LiveServer
    timeout = 30

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        if self._admitted("/"):
            with self.server.lock:
                page = pages.get_template("live.html").render(
                    show=self.server.show, scene=self.server.scene()
                )
            self._send(HTTPStatus.OK, page, "text/html")

    def do_POST(self) -> None:
        if not self._admitted("/adjust", "/turn", "/reset"):
            return
        try:
            values = self._values()
            show = self.server.show
            with self.server.lock:
                show.adjust(values)
                if self.path == "/turn":
                    show.step()
                elif self.path == "/reset":
                    show.reset()
                scene = self.server.scene()
        except InputError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._send(HTTPStatus.OK, json.dumps(scene))

    def _admitted(self, *paths: str) -> bool:
        """Host stops a site whose name has been pointed at this machine, and Origin any other."""
        host = self.headers.get("Host", "")
        ours = re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", host)
        own_origin = f"http://{host}"
        if not ours or self.headers.get("Origin", own_origin) != own_origin:
            message = f"this answers only its own page, at {self.server.url}"
            self._refuse(HTTPStatus.FORBIDDEN, message)
            return False
        if self.path not in paths:
            message = f"there is nothing here. The page is at {self.server.url}"
            self._refuse(HTTPStatus.NOT_FOUND, message)
            return False
        return True

    def _values(self) -> dict[str, Any]:
        """Only JSON, which a browser won't send for another site without asking first."""
        try:
            length = int(self.headers.get("Content-Length", ""))
            if self.headers.get_content_type() == "application/json" and 0 < length <= MOST_BYTES:
                values = json.loads(self.rfile.read(length))
                if isinstance(values, dict):
                    return values
        except (ValueError, TypeError, RecursionError):
            pass
        raise InputError(
            "a request must be a JSON object of the controls' values, "
            f"in at most {MOST_BYTES:,} bytes"
        )

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, json.dumps({"error": message}))

    def _send(self, status: HTTPStatus, text: str, kind: str = "application/json") -> None:
        content = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)
