"""This module assembles the toolbox for a user's game with bounded genes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.own.game import Bounded
from evo_blotto.games.own.genes import REPAIRS, Genes, Repair
from evo_blotto.games.own.matches import Matches, map_for
from evo_blotto.games.own.menu import MENU, NETWORK_MENU, UNBOUNDED_MENU, most_size
from evo_blotto.games.own.payoffs import OwnPayoffs
from evo_blotto.games.own.play import Play
from evo_blotto.games.own.rules import Rules
from evo_blotto.settings import InputError
from evo_blotto.wording import shown


def toolbox(
    rules: Rules,
    play: Callable[[Any, Any], Any] | None = None,
    repair: Repair | None = None,
    enemy_repair: Repair | None = None,
    **settings: Any,
) -> Toolbox:
    """Return a DEAP toolbox for a game whose genomes are numbers within bounds.

    Args:
        rules: The bounds of the genes, and what else is known of the game.
        play: Takes two genomes, and returns what the first wins from the second.
        repair: Mends a genome that breaks a rule which the bounds can't express.
        enemy_repair: The same for the second side.
        **settings: The method's settings, such as algorithm="nash-memory".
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

    is_unbounded = np.isinf([*rules.genome, *(rules.enemy_genome or ())]).all()
    menu = UNBOUNDED_MENU if is_unbounded else MENU
    method = choose(NETWORK_MENU if rules.layers and all(rules.layers) else menu, settings)
    genes = Genes(rules, functions)
    seats = (0, 1) if rules.enemy_genome else (0, 0)
    matches = Matches(Play(play, stakes=rules.stakes) if play else None, genes, seats, rules.luck)
    matches.functions = functions
    for name, opponent in opponents.items():
        matches.opponents[-1][name] = _opponent(genes, name, opponent)
    assembled = assemble(
        Bounded(rules, OwnPayoffs(matches, rules.stakes), genes, most_size(method)), method
    )
    assembled.register("map", map_for(matches))
    return assembled


def _opponent(genes: Genes, name: str, opponent: Any) -> Mixture:
    if not isinstance(opponent, list | dict):
        return Mixture.of([genes.named(name, opponent)])
    if isinstance(opponent, list):
        opponent = {"genomes": [opponent], "probabilities": [1.0]}
    for genome in opponent["genomes"]:
        if np.shape(genome) != (len(genes.bounds[-1]),) or genes.legal(genome, -1) != genome:
            raise InputError(f"the opponent {name} is no legal genome: {shown(genome)}")
    return Mixture(np.array(opponent["genomes"]), np.array(opponent["probabilities"])).support()
