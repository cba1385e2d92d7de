"""A game of your own needs each gene's bounds, and a Python function that plays two genomes."""

from evo_blotto.games.own.assembly import toolbox
from evo_blotto.games.own.menu import MENU
from evo_blotto.games.own.rules import Rules

__all__ = ["MENU", "Rules", "toolbox"]
