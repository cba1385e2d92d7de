"""These registrations are Blotto's toolbox, and the genetic algorithm that runs by default."""

from typing import Any

from evo_blotto import parallel
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import choose, configure
from evo_blotto.engine.generational import generational
from evo_blotto.engine.matches import round_robin
from evo_blotto.engine.populations import clone, random_individual, random_population
from evo_blotto.engine.selection import tournament
from evo_blotto.games.blotto import operators
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.menu import MENU
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.solving.solver import value_bounds


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """Return a DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        **settings: The command line's options with underscores, such as `mutation="swap"`.
    """
    method = choose(MENU, settings)
    game = Blotto(rules or Rules(), value_bounds)

    toolbox = Toolbox(game)
    toolbox.register("individual", random_individual, toolbox)  # Soldiers, dealt out at random.
    toolbox.register("population", random_population, toolbox)
    toolbox.register("clone", clone)
    toolbox.register("evaluate", round_robin, toolbox)  # 2 points for a win, and 1 for a tie.
    toolbox.register("select", tournament, tournsize=3)
    toolbox.register("mate", operators.uniform)
    toolbox.register("mutate", operators.move_many)
    toolbox.register("repair", game.repair)  # It brings every child back to the budget.
    toolbox.register(
        "breed", generational, toolbox, elitism=0.1, crossover_rate=0.7, mutation_rate=0.3
    )
    toolbox.register("map", parallel.spread)  # It uses threads, or SCOOP's workers under SCOOP.
    if game.rules.own and not game.rules.own.is_compiled:
        toolbox.register("map", parallel.spread_python)

    # Settings register other functions over these.
    return configure(toolbox, method, usual=choose(MENU, {}))
