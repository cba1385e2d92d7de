"""A live page's server, for a test."""

import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from evo_blotto.cli.watch import save_run
from evo_blotto.games import dilemma
from evo_blotto.report.live.server import LiveServer

LONE = {"preset": "nowak-may", "side": 21, "start": "lone-defector"}


@contextmanager
def serving(rules=LONE, port=0, seed=1, **settings):
    save = partial(save_run, Path("saved/dilemma").absolute())
    with LiveServer(dilemma.LiveGame(rules, settings, seed), port, save) as server:
        server.show = server.stage.show
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
