"""The toolbox of tanks."""

from typing import Any

from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.tanks.game import Tanks
from evo_blotto.games.tanks.menu import MENU, SHAPING, TEAMS
from evo_blotto.games.tanks.rules import Rules


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules. Keywords are the options, such as algorithm="roaming"."""
    rules = rules or Rules()
    method = choose(MENU, settings)
    if rules.map is None:
        rules = rules.on(method.defaults["map"])
    # Evaluation in teams pays each tank by a formula of its own.
    shaping = 0 if method.evaluation is TEAMS else method.read(SHAPING)
    return assemble(Tanks(rules, shaping), method)
