"""Blotto's toolbox."""

from typing import Any

from evo_blotto import parallel
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.menu import MENU
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.solving.solver import value_bounds


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        **settings: The command line's options with underscores, such as `mutation="swap"`.
    """
    method = choose(MENU, settings)
    rules = rules or Rules()
    assembled = assemble(Blotto(rules, value_bounds), method)
    if rules.own and not rules.own.is_compiled:
        assembled.register("map", parallel.spread_python)
    return assembled
