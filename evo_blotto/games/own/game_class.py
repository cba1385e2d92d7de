"""A `Game` that a user has written gets a toolbox here, or a stand-in if its class is missing."""

import copy
import random
from typing import Any, NoReturn

import numpy as np

from evo_blotto import games, parallel
from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.pieces import REAL_GENES, TWO_POPULATIONS, ZERO_SUM, Piece
from evo_blotto.core.replies import Replies
from evo_blotto.core.seeds import seeded
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.core.view import View
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.engine.map_elites import MAP_ELITES
from evo_blotto.engine.menu import Menu
from evo_blotto.games.own import menu
from evo_blotto.numerics.arrays import every_pair
from evo_blotto.settings import InputError, Settings

#: The random genomes of each side that `check_game` tries.
TRIED = 6
OF_A_ZERO_SUM = ("matches_per_payoff", "noise", "is_bounded", "scale")


def redraw_a_gene(toolbox: Toolbox, individual: Individual) -> tuple[Genome]:
    gene = random.randrange(len(individual))
    individual[gene] = toolbox.game.random_genome(individual.side)[gene]
    return (individual,)


MENU = Menu(
    operators={
        "mate": menu.MENU.operators["mate"],
        "mutate": Piece(redraw_a_gene, takes_toolbox=True),
    },
    abilities=(ZERO_SUM, REAL_GENES, TWO_POPULATIONS),
)


def toolbox_for(game: Game, **settings: Any) -> Toolbox:
    """Return a toolbox with uniform crossover, and a mutation that draws one gene anew."""
    _refuse_a_built_in_name(game)
    if game.cooperative:
        raise InputError("cooperation needs plain DEAP toolboxes and a play, and not a Game")
    method = choose(menu.menu_for(MENU, game.seats, False, settings), settings)
    assembled = assemble(game, method)
    assembled.register("map", parallel.spread_python)
    if hasattr(game, "behaviour") and method.breeding is MAP_ELITES:
        assembled.register("behaviour", game.behaviour)
    return assembled


def _refuse_a_built_in_name(game: Game) -> None:
    """Refuse a built-in game's name, since the run folder would be loaded as that game."""
    name = getattr(game, "name", None)
    is_ours = type(game).__module__.startswith("evo_blotto.")
    if name in (*games.GAMES, *games.OWN_GAMES) and not is_ours:
        raise InputError(f"{type(game).__name__} needs another name, since evo-blotto uses {name}")


def check_game(game: Game) -> None:
    """Try a `Game` on a few random genomes, and raise InputError if it breaks the contract.

    Args:
        game: An instance of your subclass of `evo_blotto.core.game.Game`.
    """

    def require(holds: Any, rule: str) -> None:
        if not holds:
            raise InputError(f"{type(game).__name__} breaks the contract: {rule}")

    require(isinstance(getattr(game, "name", None), str), "it needs a name")
    require(isinstance(getattr(game, "rules", None), Settings), "its rules must be Settings")
    _refuse_a_built_in_name(game)
    groups: list[Any] = []
    with seeded("check"):
        for side in range(game.sides):
            drawn = [game.random_genome(side) for _ in range(TRIED)]
            require(len(set(map(np.shape, drawn))) == 1, "a side's genomes must have one length")
            require(np.ndim(drawn) == 2, "a genome must be a flat list")
            for genome in drawn:
                individual = Individual(genome, side)
                game.repair(individual)
                require(individual == list(genome), "repair must leave a legal genome as it is")
            groups.append(np.array(drawn))

    game.payoffs.seats = game.seats
    first, second = groups[0], groups[-1]
    before = copy.deepcopy(groups)
    if game.shapes_rewards and len(game.seats) == 2:
        pairs = every_pair(TRIED, TRIED)
        earned, played = game.earnings(first, second, pairs, 1)
        require(np.shape(earned)[:2] == (TRIED**2, 2), "earnings needs a row of two for each pair")
        require(np.isfinite(earned).all(), "earnings must be finite")
        require(played > 0, "earnings must count its play")
        again, _ = game.earnings(first, second, pairs, 1)
        require(np.array_equal(earned, again), "the same seed must give the same earnings")

    seated = [groups[side] for side in game.seats]
    lineups = np.random.default_rng(1).integers(TRIED, size=(len(seated), TRIED**2))
    earned = game.outcomes(seated, lineups, 1)
    require(np.shape(earned) == lineups.T.shape, "outcomes needs a payoff for each seat")
    require(np.isfinite(earned).all(), "outcomes must be finite")
    again = game.outcomes(seated, lineups, 1)
    require(np.array_equal(earned, again), "the same seed must give the same outcomes")
    require(all(map(np.array_equal, before, groups)), "playing must not change genomes")
    if game.zero_sum:
        payoffs = game.payoffs.table(0, first, [second], 1)
        is_within = not game.zero_sum.is_bounded or np.abs(payoffs).max() <= 1
        require(is_within, "a payoff must lie between -1 and 1")
        is_fair = game.sides > 1 or game.zero_sum.noise or np.allclose(payoffs, -payoffs.T)
        require(is_fair, "with one population, the seats must make no difference to a payoff")


def outline(game: Game) -> dict[str, Any]:
    """Return what a run folder keeps of such a game, to show its run without the class."""
    view = game.view
    found: dict[str, Any] = {"sides": game.sides, "title": view.title, "about": view.describe()}
    if len(game.seats) > 2:
        found["seats"] = list(game.seats)
    if game.general_sum:
        found["general_sum"] = {"has_luck": game.general_sum.has_luck}
    if game.measuring:
        zero_sum = game.payoffs
        found["zero_sum"] = {name: getattr(zero_sum, name) for name in OF_A_ZERO_SUM}
    return found


def _missing(*_: Any, **__: Any) -> NoReturn:
    raise InputError(
        "this run's game is a class in its script, which a run folder doesn't hold. "
        "Run the script again, or in Python give its game or toolbox to load, resume or play"
    )


class _Outline(View):
    about = ""

    def describe(self) -> str:
        return self.about


class Absent(Game):
    """It can show a saved run, and nothing else."""

    random_genome = repair = earnings = _missing
    can_play = False
    has_luck = False

    def __init__(self, name: str, saved: dict[str, Any]) -> None:
        super().__init__(Settings(), saved["sides"])
        self.name = name
        self.seats = tuple(saved.get("seats", self.seats))
        self.view = _Outline(self.rules)
        vars(self.view).update(title=saved["title"], about=saved["about"])
        self.has_luck = saved.get("general_sum", {}).get("has_luck", False)
        if "zero_sum" in saved:
            vars(self.payoffs).update({name: saved["zero_sum"][name] for name in OF_A_ZERO_SUM})
            self.payoffs.is_zero_sum = True
            self.has_luck = bool(self.payoffs.noise)
        if saved.keys() & {"general_sum", "zero_sum"}:
            self.replies = Replies(self)
