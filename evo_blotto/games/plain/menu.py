"""The ways to evolve on a plain toolbox. The operators are all the user's."""

from functools import partial

from evo_blotto.core.pieces import ZERO_SUM, Piece
from evo_blotto.engine.menu import Menu
from evo_blotto.games.plain import operators
from evo_blotto.games.scripted.fixed import AGAINST_FIXED

MENU = Menu(
    operators={
        "individual": Piece(operators.own_individual, takes_toolbox=True),
        "enemy_individual": Piece(partial(operators.own_individual, side=1), takes_toolbox=True),
        "population": Piece(operators.own_population, takes_toolbox=True),
        "enemy_population": Piece(partial(operators.own_population, side=1), takes_toolbox=True),
        "select": Piece(operators.own_selection, takes_toolbox=True),
        "mate": Piece(partial(operators.own_variation, alias="mate"), takes_toolbox=True),
        "mutate": Piece(partial(operators.own_variation, alias="mutate"), takes_toolbox=True),
        "adopt": Piece(operators.own_genome, takes_toolbox=True),
        "record": Piece(operators.plain_record),
    },
    abilities=(ZERO_SUM,),
    schemes=(AGAINST_FIXED,),
)
