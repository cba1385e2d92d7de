"""The toolbox of tanks."""

from dataclasses import replace
from typing import Any

from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.tanks.game import Tanks
from evo_blotto.games.tanks.menu import MENU, SHAPING, SPARRING, TEAMS
from evo_blotto.games.tanks.rules import Rules


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        **settings: The command line's options with underscores, such as `algorithm="roaming"`.
    """
    rules = rules or Rules()
    method = choose(MENU, settings)
    if rules.map is None:
        rules = rules.on(method.defaults["map"])
    if rules.bearings is None:
        rules = replace(rules, bearings=method.defaults.get("bearings"))
    if method.evaluation in (TEAMS, SPARRING):  # They pay by formulas of their own.
        return assemble(Tanks(rules), method)
    game = Tanks(rules, method.read(SHAPING))
    game.payoffs.block = 8  # So that even a small round robin keeps several cores busy.
    return assemble(game, method)
