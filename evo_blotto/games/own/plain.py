"""This module assembles the run of a plain DEAP toolbox, also where its script is missing."""

from typing import Any

from evo_blotto.core.pieces import (
    COOPERATION,
    REAL_GENES,
    TWO_POPULATIONS,
    ZERO_SUM,
    Breeding,
    Piece,
)
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.engine.lineups import BEST_PARTNERS
from evo_blotto.engine.menu import Menu
from evo_blotto.games.own import operators
from evo_blotto.games.own.fixed import AGAINST_FIXED
from evo_blotto.games.own.game import Plain
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.menu import most_size
from evo_blotto.games.own.payoffs import map_for
from evo_blotto.games.own.plain_rules import PlainRules as Rules
from evo_blotto.games.own.players import PlainPlayers
from evo_blotto.games.own.seating import menu_for


def unchanged(*individuals: Any) -> tuple[Any, ...]:
    return individuals


GENERATE_UPDATE = Breeding(
    operators.generate_update,
    name="generate-update",
    title="generate and update",
    about="A toolbox's own generate draws the population, and its update learns from it.",
)
MENU = Menu(
    # The script's own take their places, and a run that is opened without it breeds nothing.
    operators={"mate": Piece(unchanged), "mutate": Piece(unchanged)},
    abilities=(ZERO_SUM, REAL_GENES, TWO_POPULATIONS, COOPERATION),
    schemes=(AGAINST_FIXED, BEST_PARTNERS, GENERATE_UPDATE),
)


def toolbox(rules: Rules, **settings: Any) -> Toolbox:
    """Return a toolbox that can show a run which is opened without its script, but not play."""
    own = PlainPlayers()
    return toolbox_of(rules, Matches(None, own, rules.seating, rules.luck), own, settings)


def toolbox_of(
    rules: Rules, matches: Matches, own: PlainPlayers, settings: dict[str, Any]
) -> Toolbox:
    method = choose(menu_for(MENU, rules.seating, bool(rules.cooperative), settings), settings)
    made = assemble(Plain(rules, matches, own, most_size(method)), method)
    made.register("map", map_for(matches))
    return made
