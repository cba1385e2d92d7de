"""A user's game as the engine sees it: from bounds, or from a plain DEAP toolbox."""

from typing import Any

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import Limits
from evo_blotto.games.own.bounded_measuring import BoundedMeasuring
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.individuals import OwnIndividuals
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.measuring import OwnGeneralSum, OwnMeasuring
from evo_blotto.games.own.payoffs import OwnEarnings, OwnZeroSum, round_robin_for
from evo_blotto.games.own.plain_rules import PlainRules
from evo_blotto.games.own.rules import Rules
from evo_blotto.games.own.vectors import BoundedGenes, FrozenGenes
from evo_blotto.games.own.view import BoundedView, PlainView
from evo_blotto.numerics.arrays import Array, Lineups, Pairs


class OwnGame(Game):
    script: Matches

    def __init__(self, rules: Any, matches: Matches, payouts: OwnZeroSum | OwnEarnings) -> None:
        super().__init__(rules, max(matches.seats) + 1)
        self.seats = matches.seats
        self.script = matches
        self.payouts = payouts
        self.round_robin = round_robin_for(matches, payouts.earnings)
        self.lineup_earnings = payouts.seated
        self.repeats = max(1, matches.luck)

    def random_genome(self, side: int) -> Genome:
        return self.script.players.random_genome(side)

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        return self.payouts.earnings(first, second, pairs, seed)

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        return self.payouts.by_seat(self.script.seated(groups, lineups, seed))

    @property
    def has_luck(self) -> bool:
        return bool(self.script.luck)


class Bounded(OwnGame):
    name = "own"

    def __init__(self, rules: Rules, matches: Matches, genes: Genes, most_size: int) -> None:
        zero_sum = OwnZeroSum(matches, rules.stakes)
        super().__init__(rules, matches, zero_sum)
        self.genes = genes
        self.view = BoundedView(rules, matches)
        self.limits = Limits(len(rules.genome), most_size)
        self.zero_sum = zero_sum
        self.measuring = BoundedMeasuring(zero_sum, genes)
        if genes.are_real():
            self.real_genes = BoundedGenes(genes)

    def repair(self, individual: Individual) -> None:
        individual[:] = self.genes.legal(individual, individual.side)

    def span(self, side: int) -> float:
        lows, highs = np.array(self.genes.ranges[side]).T
        return float((highs - lows).sum()) or 1


class Plain(OwnGame):
    name = "plain"
    rules: PlainRules
    native: OwnIndividuals

    def __init__(
        self, rules: PlainRules, matches: Matches, own: OwnIndividuals, most_size: int
    ) -> None:
        payouts: OwnZeroSum | OwnEarnings = OwnEarnings(matches, rules.weights)
        if rules.zero_sum:
            sign = -1 if rules.weights[0][0] < 0 else 1
            payouts = OwnZeroSum(matches, None, rules.scale, sign)
        super().__init__(rules, matches, payouts)
        self.native = own
        self.cooperative = rules.cooperative or None
        self.view = PlainView(rules, matches)
        genes = max((each[0].size for each in own.samples if each is not None), default=1)
        self.limits = Limits(genes, most_size)
        if matches.play and matches.play.shape:
            self.objectives = int(np.prod(matches.play.shape[1:]))
        if isinstance(payouts, OwnZeroSum):
            self.zero_sum = payouts
            self.measuring = OwnMeasuring(payouts, self.sides)
        elif rules.has_matches and not rules.cooperative:
            self.general_sum = OwnGeneralSum(payouts)
        if own.has_real_genes:
            self.real_genes = FrozenGenes(own)

    def repair(self, individual: Individual) -> None:
        """The user's own `repair` has run before the genome was frozen."""

    def weights(self, side: int) -> tuple[float, ...]:
        return self.rules.weights[side]

    def span(self, side: int) -> float:
        """Its genes have no bounds, so this is their range in random genomes."""
        samples = self.native.samples[side]
        assert samples is not None
        return float(np.ptp(samples.astype(float), axis=0).sum()) or samples[0].size
