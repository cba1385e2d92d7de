"""The dilemma as the engine sees it: state machines that earn payouts from each other."""

from typing import Any

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.payoffs import Payoffs, summed
from evo_blotto.games.dilemma import genome, kernel
from evo_blotto.games.dilemma.field import Field
from evo_blotto.games.dilemma.grid.timeline import Change, Timeline
from evo_blotto.games.dilemma.limits import GridLimits, MachineLimits
from evo_blotto.games.dilemma.machines.view import FieldView, MachinesView
from evo_blotto.games.dilemma.rules import MatchRules, Rules
from evo_blotto.games.dilemma.view import GridView
from evo_blotto.numerics.arrays import Array, Lineups, Pairs


class Dilemma(Game):
    """Both players can gain, so it has none of the abilities of a zero-sum game."""

    name = "dilemma"
    rules: Rules

    def __init__(self, rules: Rules, states: int = 1, field: Field | None = None) -> None:
        super().__init__(rules)
        self.states = states
        self.field = field
        genes = np.arange(1 + 3 * states)
        #: How many values each gene can take: a move has two, and any other gene is a state.
        self.choices = np.where(genes % 3 == 1, 2, states).tolist()
        self.view = FieldView(rules, states, field) if field else MachinesView(rules, states)
        self.limits = MachineLimits(rules, len(genes), field)
        self.payoffs = Payouts(self)
        self.payoffs.unit = rules.unit * rules.games

    def random_genome(self, side: int) -> Genome:
        return np.random.randint(self.choices).tolist()

    def repair(self, individual: Individual) -> None:
        if len(individual) != len(self.choices):
            raise ValueError(
                f"a machine of {self.states} states has {len(self.choices)} genes, "
                f"not {len(individual)}"
            )
        individual[:] = [round(gene) % count for gene, count in zip(individual, self.choices)]

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """Each player's score in the whole match."""
        payouts, _ = self.payouts(groups[0], groups[1], lineups, seed)
        return payouts / self.rules.unit

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """Each player's payout per game."""
        payouts, played = self.payouts(first, second, pairs, seed)
        return payouts / self.payoffs.unit, played

    def payouts(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """Each player's payout over the whole match, in `Rules.unit`s."""
        ours = kernel.machines(first)
        theirs = kernel.machines(second)
        lengths = self.lengths(pairs.shape[1], seed)
        results = kernel.matches(
            self.rules, ours, theirs, pairs[0], pairs[1], seed, lengths=lengths
        )
        return results[:, : kernel.DEFECTIONS], int(lengths.sum())

    def lengths(self, matches: int, seed: int) -> Array:
        """The number of games in each match."""
        if isinstance(self.rules, MatchRules) and self.rules.end_chance:
            rng = np.random.default_rng(seed)
            return self.rules.games - 1 + rng.geometric(self.rules.end_chance, matches)
        return np.full(matches, self.rules.games)

    def span(self, side: int) -> float:
        return sum(count - 1 for count in self.choices)


class Payouts(Payoffs):
    def round_robin(
        self, first: Array, second: Array | None, seed: int
    ) -> tuple[Array, Array, int]:
        return summed(self.game.payouts, first, second, seed)


class Lattice(Dilemma):
    """The same game among a few given machines, on a grid."""

    limits: GridLimits

    def __init__(self, rules: Rules, limits: GridLimits, changes: list[Change]) -> None:
        super().__init__(rules, states=max(len(genome.states(each)) for each in rules.genomes))
        self.view = GridView(rules, changes)
        self.limits = limits
        self.timeline = Timeline()

    def usual_turn(self, size: int) -> dict[str, Any]:
        """What the settings say of a grid of that size, so that a checkpoint needn't."""
        games = self.limits.games_in_round(size) * self.rules.rounds // size
        return {"games": games, "lowest_payoff": min(self.rules.payoffs)}
