"""`watch` and `challenge` serve a page to this machine."""

import threading
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evo_blotto.cli.terminal import note
from evo_blotto.settings import FLAG, Settings, setting, whole

if TYPE_CHECKING:
    from evo_blotto.report.live.server import Page


@dataclass(frozen=True)
class Serving(Settings):
    port: int = setting(0, "The port on this machine; 0 takes any that is free.", whole(0, 65535))
    browser: bool = setting(True, "Open the page in the browser.", FLAG)


def serve(page: "Page", serving: Serving) -> None:
    """Serve the page until Ctrl-C."""
    from evo_blotto.report.live.server import LiveServer

    with suppress(KeyboardInterrupt), LiveServer(page, serving.port) as server:
        print(server.url, flush=True)
        note("The page is at that address. Ctrl-C stops it.")
        if serving.browser:
            # On a thread, since some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
