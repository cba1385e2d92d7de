"""Operators that need to know nothing of a game."""

from functools import partial

from deap import tools

from evo_blotto.core.game import measuring_of
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.pieces import REAL_GENES, ZERO_SUM, Piece
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.menu import Menu
from evo_blotto.games.scripted.fixed import AGAINST_FIXED


def nudge(toolbox: Toolbox, individual: Individual) -> tuple[Genome]:
    return (measuring_of(toolbox.game).nudge(individual, individual.side),)


MENU = Menu(
    operators={
        "mate": Piece(partial(tools.cxUniform, indpb=0.5)),
        "mutate": Piece(nudge, takes_toolbox=True),
    },
    abilities=(ZERO_SUM, REAL_GENES),
    schemes=(AGAINST_FIXED,),
)
