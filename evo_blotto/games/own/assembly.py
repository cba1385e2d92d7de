"""The toolbox for a user's game."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evo_blotto.core.limits import MOST_LINEAR_SIZE, MOST_SIZE
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.own.game import Own
from evo_blotto.games.own.genes import REPAIRS, Repair
from evo_blotto.games.own.menu import MENU
from evo_blotto.games.own.rules import Rules
from evo_blotto.games.scripted.payoffs import map_for
from evo_blotto.settings import InputError


def toolbox(
    rules: Rules,
    play: Callable[[Any, Any], Any] | None = None,
    repair: Repair | None = None,
    enemy_repair: Repair | None = None,
    **settings: Any,
) -> Toolbox:
    """A DEAP toolbox for a game in which `play(first, second)` is what the first wins.

    `repair` and `enemy_repair` mend a genome that breaks a rule which the bounds can't express.
    Other keywords are the options, such as algorithm="nash-memory".
    """
    if not isinstance(rules, Rules) or not rules.genome:
        raise InputError(
            "the first argument must be rules with a genome, such as own.Rules(genome=[(1, 5)])"
        )
    if enemy_repair and not rules.enemy_genome:
        raise InputError("enemy_repair would have no effect, since the rules have no enemy_genome")
    given = {"play": play, REPAIRS[0]: repair, REPAIRS[1]: enemy_repair}
    functions = {name: function for name, function in given.items() if function is not None}
    if not all(map(callable, functions.values())):
        raise InputError("play and repair must be functions")

    opponents = rules.opponents or {}
    functions |= {f"opponent {name}": each for name, each in opponents.items() if callable(each)}

    method = choose(MENU, settings)
    game = Own(rules, functions, MOST_LINEAR_SIZE if method.evaluation.is_linear else MOST_SIZE)
    for name, genome in opponents.items():
        if isinstance(genome, list) and (
            np.ndim(genome) != 1 or game.genes.legal(genome, -1) != genome
        ):
            raise InputError(f"the opponent {name} is no legal genome")
    assembled = assemble(game, method)
    assembled.register("map", map_for(game.script))
    return assembled
