"""A game of your own: the bounds of each gene, and a Python function that plays two genomes."""

from evo_blotto.games.own.game import toolbox
from evo_blotto.games.own.method import Method
from evo_blotto.games.own.rules import Rules

__all__ = ["Method", "Rules", "toolbox"]
