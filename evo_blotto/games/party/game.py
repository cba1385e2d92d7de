"""Party combat as the engine sees it."""

import math
import random
from itertools import permutations
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.duel import Duel, Reply
from evo_blotto.engine.exhibits import Block
from evo_blotto.engine.game import Genome, Mixture, Pairs, every_pair
from evo_blotto.engine.individuals import Individual
from evo_blotto.engine.method import assemble
from evo_blotto.games.party import pictures
from evo_blotto.games.party.kernel import fight
from evo_blotto.games.party.method import Method
from evo_blotto.games.party.operators import retarget
from evo_blotto.games.party.opponents import opponents
from evo_blotto.games.party.rules import Rules
from evo_blotto.measures.search import best_of, climb, starting_points
from evo_blotto.settings import InputError

MOST_BLOWS = 5000
#: The largest weight in a reply. Any positive weight is legal, whatever bounds a method breeds within.
SHARPEST = 10**9


class Party(Duel):
    name = "party"
    genome_word, match_word, matches_word = "weights", "battle", "battles"
    block, history_size, exploit_every = 16, 48, 10
    rules: Rules

    def __init__(self, rules: Rules, series: int = 1000, sample: int = 2000, gene: type = int, high: int = 99) -> None:
        """`series` is the battles behind each of `payoffs`, and `sample` those behind each of `expected`."""
        self.rules, self.matches_per_payoff, self.sample = rules, series, sample
        self.gene, self.high = gene, high
        self.sides, self.noise = 2 if rules.enemy_party else 1, 3 / math.sqrt(series)

    def span(self, side: int) -> float:
        return (self.high - 1) * math.prod(self.rules.shape(side))

    def spelt(self, genome: Genome, side: int) -> list[Any]:
        return np.array(genome, object).reshape(self.rules.shape(side)).tolist()

    def show(self, genome: Genome, side: int) -> str:
        rows = (
            ",".join(f"{weight:.3g}".replace("+0", "").replace("+", "") for weight in row)
            for row in self.spelt(genome, side)
        )
        return "[[" + "],[".join(rows) + "]]"

    def explain(self, genome: Genome, side: int) -> str:
        return pictures.who_targets_whom(self.rules, genome, side)

    def random_genome(self, side: int) -> Genome:
        draw = random.randint if self.gene is int else random.uniform
        return [draw(1, self.high) for _ in range(math.prod(self.rules.shape(side)))]

    def repair(self, individual: Individual) -> None:
        if len(individual) != (genes := math.prod(self.rules.shape(individual.side))):
            raise ValueError(f"a strategy needs {genes} weights, and this one has {len(individual)}")
        if math.isnan(sum(individual)):
            raise ValueError("a weight is not a number")
        if set(map(type, individual)) != {self.gene} or not 1 <= min(individual) <= max(individual) <= self.high:
            clipped = np.clip(individual, 1, self.high)
            individual[:] = (clipped.round() if self.gene is int else clipped).astype(self.gene).tolist()

    def nudge(self, genome: Genome, side: int) -> Genome:
        return retarget(list(genome), self.rules.shape(side)[1], SHARPEST)

    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        series = np.column_stack([*pairs, seed + (np.arange(pairs.shape[1]) << 20), pairs.sum(axis=0) % 2])
        shares = fight(self.rules, first, second, series, self.matches_per_payoff)
        return shares[:, 0] - shares[:, 1]

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        """Estimated from `sample` battles each. All of `mine` get the same opponents and the same luck."""
        draws = self.sample // 2 if len(theirs.genomes) > 1 else 1
        met = theirs.spread(draws, seed)
        ours, draw = every_pair(len(mine), draws)
        step = -1 if side else 1
        pairs = np.column_stack([*(ours, met[draw])[::step], (seed % 2**30 << 32) + draw, np.zeros_like(draw)])
        first, second = (mine, theirs.genomes)[::step]
        shares = fight(self.rules, first, second, pairs, self.sample // draws)
        return step * (shares[:, 0] - shares[:, 1]).reshape(len(mine), draws).mean(axis=1)

    def matches_per_expected(self, theirs: Mixture) -> int:
        return self.sample

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return opponents(self.rules, side)

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        """A search on ever larger samples, which also starts from the built-in strategies."""
        focused = [each.genomes for each in opponents(self.rules, side).values()]
        starts = np.concatenate([*focused, starting_points(self, side, theirs, 4 * effort, seed)])
        for sample, steps, kept in ((200, 40 * min(effort, 3), 1 + effort // 2), (2000, 12 * min(effort, 8), 1)):
            game = Party(self.rules, sample=sample * min(effort, 2))
            ends = climb(game, side, theirs, starts, steps, seed + sample)
            starts = ends[
                np.argsort(-Party(self.rules, sample=5 * game.sample).expected(side, ends, theirs, seed))[:kept]
            ]
        # The winner of a noisy contest looks better than it is, so it is scored once more on fresh luck.
        reply = best_of(Party(self.rules, sample=10_000 * effort), side, theirs, starts, seed + 1)
        return reply._replace(genome=[int(weight) if weight == int(weight) else weight for weight in reply.genome])

    def pictures(self, chronicle: Chronicle, side: int) -> list[Block]:
        return [pictures.targets(self.rules, chronicle.last_champion(side).strategy, side)]


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules. Keywords are the settings of `Method`, such as algorithm="pso"."""
    method, rules = Method.of(settings), rules or Rules()
    for party, enemies in permutations(rules.parties):
        weakest = min((enemy.attack for enemy in enemies if enemy.attack), default=math.inf)
        if (blows := sum(math.ceil(unit.health / weakest) for unit in party)) > MOST_BLOWS:
            raise InputError(f"a battle could take {blows:,} blows, and evolution's limit is {MOST_BLOWS:,}")
    series = 1000 if method.evaluation else method.series
    game = Party(rules, series, gene=float if method.algorithm == "pso" else int, high=method.most_weight)
    if method.evaluation:  # No round robin.
        game.most_size = 10**6
    return assemble(game, method)
