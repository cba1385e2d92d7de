"""Pong's toolbox."""

from typing import Any

from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.pong.game import Pong
from evo_blotto.games.pong.menu import AIM, BLIND, MENU, SERIES, SHAPING
from evo_blotto.games.pong.rules import Rules


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        **settings: The command line's options with underscores, such as `algorithm="cma-es"`.
    """
    method = choose(MENU, settings)
    training = [method.read(setting) for setting in (SERIES, SHAPING, AIM, BLIND)]
    game = Pong(rules or Rules(), *training)
    return assemble(game, method)
