"""A live page's server, for a test."""

import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from evo_blotto.cli.serving import save_run
from evo_blotto.games import dilemma
from evo_blotto.report.live.server import LiveServer
from evo_blotto.report.live.stage import Stage

LONE = {"preset": "nowak-may", "side": 21, "start": "lone-defector"}


@contextmanager
def serving(rules=LONE, port=0, seed=1, **settings):
    save = partial(save_run, Path("saved/dilemma").absolute())
    with running(Stage(dilemma.LiveGame(rules, settings, seed), save), port) as server:
        server.stage = server.page
        server.show = server.page.show
        yield server


@contextmanager
def running(page, port=0):
    with LiveServer(page, port) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
