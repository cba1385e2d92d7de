"""In a zero-sum game of two players with tables, payoffs come from the sequence form."""

from array import array
from contextlib import suppress
from typing import Any, Self

import numpy as np

from evo_blotto.adapters.game_tree import GameTree
from evo_blotto.adapters.individuals import change_a_move
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import Piece
from evo_blotto.core.replies import Reply
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.games import own
from evo_blotto.games.own.game import Bounded
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.matches import Matches, map_for
from evo_blotto.games.own.menu import MENU as OWN_MENU
from evo_blotto.games.own.menu import most_size
from evo_blotto.games.own.payoffs import OwnPayoffs
from evo_blotto.games.own.play import Play, batched
from evo_blotto.games.own.replies import BoundedReplies
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: Against a history, a table is scored as if it made a random move with this chance. Otherwise
#: nothing would select the genes on paths that its own moves avoid, so it could never take one.
TREMBLE = 0.02


def nudge(toolbox: Toolbox, table: Individual) -> tuple[Genome]:
    assert isinstance(toolbox.game, TableGame)
    return change_a_move(table, toolbox.game.tree.players[table.side].counts)


MENU = Menu(
    operators={**OWN_MENU.operators, "mutate": Piece(nudge, takes_toolbox=True)},
    abilities=OWN_MENU.abilities,
    schemes=OWN_MENU.schemes,
    defaults=(
        # The best reply changes by a few moves at a time, so all are children of the best table.
        Defaults(
            {"evaluation": "fictitious-play"},
            breeding="generational",
            selection="truncation",
            truncation=0.01,
            elitism=0.01,
            crossover_rate=0,
            mutation_rate=1,
            size=20,
            generations=8000,
            measure_every=500,
        ),
    ),
)


def table_toolbox(tree: GameTree, stakes: float, name: str, **settings: Any) -> Toolbox:
    if settings.get("sample") is not None:
        raise InputError("sample would have no effect, since a table meets a whole history at once")
    method = choose(MENU, settings)
    first, second = (each.bounds() for each in tree.players)
    rules = own.Rules(first, second, stakes=stakes, name=name)  # type: ignore[arg-type]
    game = TableGame(rules, tree, most_size(method))
    toolbox = assemble(game, method)
    toolbox.register("map", map_for(game.script))
    return toolbox


class TableGame(Bounded):
    def __init__(self, rules: own.Rules, tree: GameTree, most_size: int) -> None:
        self.tree = tree
        play = batched(tree.play)
        genes = Tables(rules, {})
        matches = Matches(Play(play, stakes=rules.stakes), genes, (0, 1))
        matches.functions = {"play": play}
        super().__init__(rules, SequencePayoffs(matches, rules.stakes, tree), genes, most_size)
        self.replies = TableReplies(self, genes)

    def random_genome(self, side: int) -> Genome:
        return np.random.randint(self.tree.players[side].counts).tolist()


class Tables(Genes):
    """These are the same genes as any whole ones, checked without a loop in Python."""

    def within_bounds(self, genome: Genome, side: int) -> Genome:
        _, highest = self.limits[side]
        with suppress(TypeError, OverflowError):  # A gene is no whole number from 0 up.
            genes = np.asarray(array("I", genome))
            if genes.shape == highest.shape and (genes <= highest).all():
                return genes.tolist()
        return super().within_bounds(genome, side)


class SequencePayoffs(OwnPayoffs):
    """It is also the game's `Linear`, with plans as the features."""

    def __init__(self, matches: Matches, stakes: float, tree: GameTree) -> None:
        super().__init__(matches, stakes)
        self.tree = tree
        self.linear = self
        most_moves = max(each.counts.max() for each in tree.players)
        self.gene_type = np.min_scalar_type(-most_moves)

    def features(self, side: int, genomes: Array) -> Array:
        return self.tree.players[side].plans(genomes)

    def _sequence_payoffs(self, side: int, their_plan: Array) -> Array:
        assert self.stakes
        return self.tree.sequence_payoffs(side, [their_plan, their_plan]) / self.stakes

    def reward_against(self, side: int, mine: Array, their_mean: Array) -> Array:
        return self.tree.players[side].expected_payoffs(
            mine, self._sequence_payoffs(side, their_mean), TREMBLE
        )

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        their_mean = self.tree.players[1 - side].mean_plan(theirs)
        return self.tree.players[side].expected_payoffs(
            mine, self._sequence_payoffs(side, their_mean)
        )

    def best_table(self, side: int, theirs: Mixture) -> tuple[Genome, float]:
        """Only the measures ask for it, and evolution never sees it."""
        their_mean = self.tree.players[1 - side].mean_plan(theirs)
        return self.tree.players[side].best_table(self._sequence_payoffs(side, their_mean))


class TableReplies(BoundedReplies):
    def within(self, share: float) -> Self:
        return self

    def cost_of_table(self) -> float:
        return 0  # It meets a mixture at once, and not match by match.

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        genome, payoff = self.game.payoffs.best_table(side, theirs)
        return Reply(genome, payoff, exact=True)
