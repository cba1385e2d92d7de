"""The engine sees a user's game as one of these, made from bounds or from a plain DEAP toolbox."""

from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import Limits
from evo_blotto.core.simulator import Simulator
from evo_blotto.engine.real_vectors import row_blocks
from evo_blotto.games.own.frozen import FrozenEncoding
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.payoffs import OwnPayoffs, first_objective
from evo_blotto.games.own.players import PlainPlayers
from evo_blotto.games.own.replies import BoundedReplies, OwnReplies
from evo_blotto.games.own.rules import PlainRules, Rules
from evo_blotto.games.own.view import BoundedView, PlainView
from evo_blotto.numerics.arrays import Array, Lineups


class OwnGame(Game):
    script: Matches
    payoffs: OwnPayoffs

    def __init__(self, rules: Any, payoffs: OwnPayoffs) -> None:
        super().__init__(rules, max(payoffs.seats) + 1)
        self.seats = payoffs.seats
        self.script = payoffs.matches
        self.payoffs = payoffs
        self.simulator = self.script.simulator

    def use(self, simulator: Simulator) -> None:
        if simulator is not self.simulator:
            self.simulator = self.script.simulator = simulator
            self.payoffs.follow_the_simulation()

    def random_genome(self, side: int) -> Genome:
        return self.script.players.random_genome(side)

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        return first_objective(self.payoffs.outcomes(groups, lineups, seed))

    @property
    def has_luck(self) -> bool:
        return bool(self.script.luck)


class Bounded(OwnGame):
    name = "own"

    def __init__(self, rules: Rules, payoffs: OwnPayoffs, genes: Genes, most_size: int) -> None:
        super().__init__(rules, payoffs)
        self.genes = genes
        self.view = BoundedView(rules, self.script)
        self.spans = [sum(high - low for low, high in each) or 1 for each in genes.ranges]
        self.limits = Limits(len(rules.genome), most_size)
        self.replies = BoundedReplies(self, genes)
        if genes.are_real():
            self.real_genes = [
                [(high - low) / 2 or 1 for low, high in each] for each in genes.ranges
            ]

    def repair(self, individual: Individual) -> None:
        individual[:] = self.genes.legal(individual, individual.side)

    def repair_rows(self, rows: Array, side: int) -> bool:
        if self.genes.repairs[side]:
            return False
        lows, highs = np.ascontiguousarray(self.genes.limits[side])

        def clip(block: slice) -> float:
            return float(rows[block].clip(lows, highs, out=rows[block]).sum())

        # A gene that is no number is left to `repair`, which names the fault.
        return not np.isnan(sum(parallel.on_this_machine(clip, row_blocks(rows))))


class Plain(OwnGame):
    name = "plain"
    rules: PlainRules

    def __init__(
        self, rules: PlainRules, matches: Matches, players: PlainPlayers, most_size: int
    ) -> None:
        scale = rules.scale if rules.zero_sum else 1
        super().__init__(rules, OwnPayoffs(matches, None, rules.weights, rules.zero_sum, scale))
        self.players = players
        self.encodings = [*players.codecs] or [FrozenEncoding()] * self.sides
        self.cooperative = rules.cooperative or None
        self.view = PlainView(rules, matches)
        vectors = [each.reshape(len(each), -1) for each in players.samples if each is not None]
        self.limits = Limits(max((each.shape[1] for each in vectors), default=1), most_size)
        self.spans = list(map(_span, players.samples))
        if matches.play and matches.play.shape:
            self.objectives = int(np.prod(matches.play.shape[1:]))
        if not rules.evaluate_alone and not rules.cooperative:
            self.replies = OwnReplies(self)
        # Without the script nothing is bred, so a run's breeding is taken to fit.
        if all(each is not None and each.dtype.kind == "f" for each in players.samples):
            spreads = [np.ptp(each, axis=0) / 2 for each in vectors]
            self.real_genes = [np.where(spread, spread, 1).tolist() for spread in spreads] or [1]

    def repair(self, individual: Individual) -> None:
        """The script's own `repair` takes the place of this one on the toolbox."""

    def weights(self, side: int) -> tuple[float, ...]:
        return self.rules.weights[side]


def _span(samples: Array | None) -> float:
    """A plain toolbox's genes have no bounds, so this is their range in random genomes."""
    if samples is None:
        return 0
    return float(np.ptp(samples.astype(float), axis=0).sum()) or samples[0].size
