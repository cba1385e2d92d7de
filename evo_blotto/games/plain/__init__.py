"""A game on a plain DEAP toolbox: the user's own individuals and operators, and a `play`."""

from evo_blotto.games.plain.assembly import from_deap, toolbox
from evo_blotto.games.plain.menu import MENU
from evo_blotto.games.plain.rules import Rules

__all__ = ["MENU", "Rules", "from_deap", "toolbox"]
