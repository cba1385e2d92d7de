"""These operators and evaluations need to know nothing of a user's game."""

from dataclasses import replace
from functools import partial

from deap import tools

from evo_blotto.core.game import measuring_of
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import MOST_LINEAR_SIZE, MOST_SIZE
from evo_blotto.core.pieces import REAL_GENES, TWO_POPULATIONS, ZERO_SUM, Method, Piece
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.games.own.fixed import AGAINST_FIXED


def nudge(toolbox: Toolbox, individual: Individual) -> tuple[Genome]:
    return (measuring_of(toolbox.game).nudge(individual, individual.side),)


def most_size(method: Method) -> int:
    return MOST_LINEAR_SIZE if method.evaluation.is_linear else MOST_SIZE


MENU = Menu(
    operators={
        "mate": Piece(partial(tools.cxUniform, indpb=0.5)),
        "mutate": Piece(nudge, takes_toolbox=True),
    },
    abilities=(ZERO_SUM, REAL_GENES, TWO_POPULATIONS),
    schemes=(AGAINST_FIXED,),
)

#: Genes without bounds start small, and have far to go. Narrow samples would all play alike.
WIDE = {"sigma": 1, "learning_rate": 0.25}
UNBOUNDED_MENU = replace(
    MENU,
    defaults=(
        *MENU.defaults,
        Defaults({"breeding": "mirrored-es"}, **WIDE),
        Defaults({"evaluation": "twins"}, **WIDE),
    ),
)
