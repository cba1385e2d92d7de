"""Party combat's toolbox."""

import math
from itertools import permutations
from typing import Any

from evo_blotto.core.limits import MOST_LINEAR_SIZE, Limits
from evo_blotto.core.pieces import REAL_GENES
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.party.game import Party
from evo_blotto.games.party.menu import MENU, MOST_WEIGHT, SERIES
from evo_blotto.games.party.rules import Rules
from evo_blotto.settings import InputError

MOST_BLOWS = 5000
#: The battles behind a payoff of the measures, where evolution itself needs no payoffs.
MEASURED_SERIES = 1000


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        **settings: The command line's options with underscores, such as `algorithm="pso"`.
    """
    rules = rules or Rules()
    method = choose(MENU, settings)
    _check_blows(rules)
    has_own_series = SERIES in method.evaluation.settings.values()
    game = Party(
        rules,
        series=MEASURED_SERIES if has_own_series else method.read(SERIES),
        gene=float if method.needs(REAL_GENES) else int,
        high=method.read(MOST_WEIGHT),
    )
    if method.evaluation.is_linear:
        game.limits = Limits(game.genes(0), MOST_LINEAR_SIZE)
    return assemble(game, method)


def _check_blows(rules: Rules) -> None:
    for party, enemies in permutations(rules.parties):
        weakest = min((enemy.attack for enemy in enemies if enemy.attack), default=math.inf)
        blows = sum(math.ceil(unit.health / weakest) for unit in party)
        if blows > MOST_BLOWS:
            raise InputError(
                f"a battle could take {blows:,} blows, and evolution's limit is {MOST_BLOWS:,}"
            )
