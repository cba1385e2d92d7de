"""The watch command."""

import threading
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import click

from evo_blotto import games
from evo_blotto.cli.method_options import MethodOptions
from evo_blotto.cli.options import PerGame, given, options
from evo_blotto.cli.terminal import note
from evo_blotto.settings import FLAG, SEED, InputError, Settings, setting, whole


@dataclass(frozen=True)
class Watching(Settings):
    seed: int | None = setting(None, "Drawn anew at every reset unless given.", SEED)
    port: int = setting(0, "The port on this machine; 0 takes any that is free.", whole(0, 65535))
    browser: bool = setting(True, "Open the page in the browser.", FLAG)


def _watchable() -> list[str]:
    return [name for name in games.GAMES if games.package(name).COMMANDS.watch]


def _watch(name: str) -> click.Command:
    """Watch a game live in the browser, and change its settings as it goes."""
    game = games.package(name)
    if name not in _watchable():
        raise InputError(
            f"{name} has no live page. Try: evo-blotto watch {' or '.join(_watchable())}"
        )

    @click.command(name)
    @options(game.Rules)
    @options(MethodOptions(game.MENU), *game.COMMANDS.watch)
    @options(Watching)
    def command(**values: Any) -> None:
        """Serve the live page to this machine, until Ctrl-C."""
        from evo_blotto.report.live import LiveServer

        watching = Watching.of(given(Watching, values))
        rules = given(game.Rules, values)
        method = given(MethodOptions(game.MENU), values)
        live_game = game.LiveGame(rules, method, watching.seed)
        with suppress(KeyboardInterrupt), LiveServer(live_game, watching.port) as server:
            print(server.url, flush=True)
            note("The page is at that address. Ctrl-C stops it.")
            if watching.browser:
                # On a thread, since some browsers don't return until they are closed.
                threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
            server.serve_forever()

    return command


class _PerWatchable(PerGame):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _watchable()


watch = _PerWatchable("watch", _watch)
