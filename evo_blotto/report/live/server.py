"""The server of the live pages answers only this machine, and only its own page."""

import json
import re
import secrets
import sys
import threading
from abc import ABC, abstractmethod
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from evo_blotto.core.challenge import Challenge, Message
from evo_blotto.report.templating import pages
from evo_blotto.settings import InputError
from evo_blotto.views.live import ControlError

MOST_BYTES = 10_000
#: No site may show the page in a frame. VS Code's own browser is a frame, in schemes of its own.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; frame-ancestors vscode-webview: vscode-file:"
)


class Page(ABC):
    """It answers a page's requests."""

    template: str
    #: What the page may ask for, beside "state".
    actions: tuple[str, ...]
    #: It tells this page from one that was served on the same port before.
    id: str

    @abstractmethod
    def answer(self, action: str, values: dict[str, Any]) -> dict[str, Any] | bytes:
        """Return an object for JSON, or a GIF."""

    def close(self) -> None:
        return


class LiveServer(ThreadingHTTPServer):
    """It uses threads, since each tab holds a connection open while it waits for news."""

    def __init__(self, page: Page, port: int) -> None:
        self.page = page
        try:
            super().__init__(("127.0.0.1", port), _Visit)
        except OSError as error:
            raise InputError(
                f"port {port} can't be used: {error.strerror}. Choose another, or 0 for any"
            ) from None
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A tab was closed.
            super().handle_error(request, client_address)

    def server_close(self) -> None:
        self.page.close()
        super().server_close()


class _Visit(BaseHTTPRequestHandler):
    server: LiveServer
    timeout = 30

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        if self._admitted("/"):
            page = pages.get_template(self.server.page.template).render()
            self._send(HTTPStatus.OK, page.encode(), "text/html; charset=utf-8")

    def do_POST(self) -> None:
        if not self._admitted("/state", *(f"/{action}" for action in self.server.page.actions)):
            return
        try:
            self._answer(self.path[1:], self._values())
        except ControlError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error), error.control)
        except InputError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))

    def _answer(self, action: str, values: dict[str, Any]) -> None:
        page = self.server.page
        if action != "state" and self.headers.get("Simulation", page.id) != page.id:
            self._refuse(HTTPStatus.CONFLICT, "that was meant for a game that has ended")
            return
        answer = page.answer(action, values)
        if isinstance(answer, bytes):
            self._send(HTTPStatus.OK, answer, "image/gif")
        else:
            self._send(HTTPStatus.OK, json.dumps(answer).encode())

    def _admitted(self, *paths: str) -> bool:
        """Host stops a site whose name has been pointed at this machine, and Origin any other."""
        host = self.headers.get("Host", "")
        ours = re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", host)
        own_origin = f"http://{host}"
        if not ours or self.headers.get("Origin", own_origin) != own_origin:
            message = f"this answers only its own page, at {self.server.url}"
            self._refuse(HTTPStatus.FORBIDDEN, message)
            return False
        self.path = self.path.partition("?")[0]  # An editor's browser adds a query of its own.
        if self.path not in paths:
            message = f"there is nothing here. The page is at {self.server.url}"
            self._refuse(HTTPStatus.NOT_FOUND, message)
            return False
        return True

    def _values(self) -> dict[str, Any]:
        """Accept only JSON, which a browser won't send for another site without asking first."""
        try:
            length = int(self.headers.get("Content-Length", ""))
            if self.headers.get_content_type() == "application/json" and 0 < length <= MOST_BYTES:
                values = json.loads(self.rfile.read(length))
                if isinstance(values, dict):
                    return values
        except (ValueError, TypeError, RecursionError):
            pass
        raise InputError(f"a request must be a JSON object, in at most {MOST_BYTES:,} bytes")

    def _refuse(self, status: HTTPStatus, message: str, control: str | None = None) -> None:
        self._send(status, json.dumps({"error": message, "control": control}).encode())

    def _send(self, status: HTTPStatus, content: bytes, kind: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)


class ChallengePage(Page):
    def __init__(self, challenge: Challenge) -> None:
        self.challenge = challenge
        self.template = challenge.template
        self.actions = challenge.actions
        self.id = secrets.token_hex(8)
        self.busy = threading.Lock()

    def answer(self, action: str, values: Message) -> Message:
        with self.busy:
            if action == "state":
                return self.challenge.scene() | {"id": self.id}
            return getattr(self.challenge, action)(values)
