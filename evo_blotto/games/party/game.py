"""This is party combat as the engine sees it, and its toolbox."""

import math
import random
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import MOST_LINEAR_SIZE, Limits
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs, both_seats
from evo_blotto.core.pieces import REAL_GENES
from evo_blotto.core.replies import Replies, Reply, against, best_of, climb, starting_points
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.party.kernel import fight, seated
from evo_blotto.games.party.menu import MENU, MOST_WEIGHT, SERIES, retarget
from evo_blotto.games.party.pictures import PartyView
from evo_blotto.games.party.rules import Rules, opponents
from evo_blotto.numerics.arrays import Array, Lineups, every_pair
from evo_blotto.settings import InputError

#: The largest weight in a reply. Any positive weight is legal, whatever a method breeds within.
MOST_REPLY_WEIGHT = 10**9
MOST_BLOWS = 5000
#: The battles behind a payoff of the measures, where evolution itself needs no payoffs.
MEASURED_SERIES = 1000


class Party(Game):
    name = "party"
    rules: Rules

    def __init__(self, rules: Rules, series: int = 1000, gene: type = int, high: int = 99) -> None:
        """Weights are of the type `gene`, from 1 to `high`. A pairing is `series` battles."""
        super().__init__(rules, sides=2 if rules.enemy_party else 1)
        self.gene = gene
        self.high = high
        self.view = PartyView(rules)
        self.spans = [(high - 1) * self.genes(side) for side in range(self.sides)]
        self.limits = Limits(self.genes(0))
        self.payoffs = Battles(rules, series)
        self.replies = PartyReplies(self)
        if gene is float:
            self.real_genes = [(high - 1) / 2] * self.sides

    def genes(self, side: int) -> int:
        return math.prod(self.rules.shape(side))

    def random_genome(self, side: int) -> Genome:
        draw = random.randint if self.gene is int else random.uniform
        return [draw(1, self.high) for _ in range(self.genes(side))]

    def repair(self, individual: Individual) -> None:
        genes = self.genes(individual.side)
        if len(individual) != genes:
            raise ValueError(
                f"a strategy needs {genes} weights, and this one has {len(individual)}"
            )
        if math.isnan(sum(individual)):
            raise ValueError("a weight is not a number")
        has_right_type = set(map(type, individual)) == {self.gene}
        if has_right_type and min(individual) >= 1 and max(individual) <= self.high:
            return
        weights = np.clip(individual, 1, self.high)
        if self.gene is int:
            weights = weights.round()
        individual[:] = weights.astype(self.gene).tolist()

    def repair_rows(self, rows: Array, side: int) -> bool:
        return not math.isnan(rows.clip(1, self.high, out=rows).sum())

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """Play one battle for each lineup. The sides take turns to move first."""
        each = np.arange(lineups.shape[1])
        battles = np.column_stack([*lineups, seed + each, each % 2])
        won = fight(self.rules, groups[0], groups[1], battles, 1)
        return won[:, :2] - won[:, 1::-1]


class Battles(Payoffs):
    """A payoff is the share of battles won, less the share lost."""

    is_zero_sum = True
    block = 16

    def __init__(self, rules: Rules, series: int = 1000, sample: int = 2000) -> None:
        """`series` is the battles behind each payoff, and `sample` those for `expected`."""
        self.rules = rules
        self.matches_per_payoff = series
        self.noise = 3 / math.sqrt(series)
        self.sample = sample

    def paired(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        seeds = seed + (np.arange(lineups.shape[1]) << 20)
        first_movers = lineups.sum(axis=0) % 2
        series = np.column_stack([*lineups, seeds, first_movers])
        wins = fight(self.rules, groups[0], groups[1], series, self.matches_per_payoff)
        return both_seats(wins[:, 0] - wins[:, 1])

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        """Estimate it, with the same opponents and common random numbers for all of `mine`."""
        draws = self.sample // 2 if len(theirs.genomes) > 1 else 1
        our_rows, draw = every_pair(len(mine), draws)
        their_rows = theirs.spread(draws, seed)[draw]
        seeds = (seed % 2**30 << 32) + draw
        first_movers = np.zeros_like(draw)
        first, second = seated(side, mine, theirs.genomes)
        series = np.column_stack([*seated(side, our_rows, their_rows), seeds, first_movers])
        wins = fight(self.rules, first, second, series, self.sample // draws)
        payoffs = wins[:, side] - wins[:, 1 - side]
        return payoffs.reshape(len(mine), draws).mean(axis=1)

    def expected_reward(
        self, side: int, mine: Array, theirs: Mixture, seed: int
    ) -> tuple[Array, int]:
        return self.expected(side, mine, theirs, seed), len(mine) * self.sample


class PartyReplies(Replies):
    game: Party
    history_size = 48
    exploit_every = 10

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return opponents(self.game.rules, side)

    def nudge(self, genome: Genome, side: int) -> Genome:
        _, enemies = self.game.rules.shape(side)
        return retarget(list(genome), enemies, MOST_REPLY_WEIGHT)

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        """Hill-climb on ever larger samples, starting from the built-in strategies too."""
        rules = self.game.rules
        built_in = [each.genomes for each in opponents(rules, side).values()]
        models = theirs if self.sides == 1 else None
        drawn = starting_points(partial(self.game.random_genome, side), models, 4 * effort, seed)
        best = np.concatenate([*built_in, drawn])

        nudge = partial(self.nudge, side=side)
        rough = (200, 40 * min(effort, 3), 1 + effort // 2)
        fine = (2000, 12 * min(effort, 8), 1)
        for sample, steps, kept in (rough, fine):
            battles = Battles(rules, sample=sample * min(effort, 2))
            ends = climb(against(battles, side, theirs), nudge, best, steps, seed + sample)
            judge = Battles(rules, sample=5 * battles.sample)
            ranking = np.argsort(-judge.expected(side, ends, theirs, seed))
            best = ends[ranking[:kept]]

        # The winner of a noisy contest looks better than it is, so it is scored on fresh luck.
        judge = Battles(rules, sample=10_000 * effort)
        reply = best_of(against(judge, side, theirs), best, seed + 1)
        plain = [int(weight) if weight == int(weight) else weight for weight in reply.genome]
        return reply._replace(genome=plain)


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """Return a DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        **settings: The command line's options with underscores, such as `algorithm="pso"`.
    """
    rules = rules or Rules()
    method = choose(MENU, settings)
    _check_blows(rules)
    has_own_series = SERIES in method.evaluation.settings.values()
    game = Party(
        rules,
        series=MEASURED_SERIES if has_own_series else method.read(SERIES),
        gene=float if method.needs(REAL_GENES) else int,
        high=method.read(MOST_WEIGHT),
    )
    if method.evaluation.is_linear:
        game.limits = Limits(game.genes(0), MOST_LINEAR_SIZE)
    return assemble(game, method)


def _check_blows(rules: Rules) -> None:
    for party, enemies in permutations(rules.parties):
        weakest = min((enemy.attack for enemy in enemies if enemy.attack), default=math.inf)
        blows = sum(math.ceil(unit.health / weakest) for unit in party)
        if blows > MOST_BLOWS:
            raise InputError(
                f"a battle could take {blows:,} blows, and evolution's limit is {MOST_BLOWS:,}"
            )
