"""Pong and tanks share genomes of weights, and matches that are few and noisy."""

import math
import struct
from abc import abstractmethod
from functools import partial
from typing import Any

import numpy as np
from deap import tools

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import Limits
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs, both_seats
from evo_blotto.core.pieces import Piece
from evo_blotto.core.replies import Replies
from evo_blotto.engine.variation import GENE_RATE
from evo_blotto.numerics.arrays import Array, Lineups, Pairs, every_pair
from evo_blotto.settings import Setting, Settings, real

#: Weights keep this many decimals, so that the log of a genome is exact and short.
DECIMALS = 4
#: The matches behind each expected payoff against a mixture.
SAMPLE = 16


class Neural(Game):
    #: The training matches behind a payoff against a mixture, and behind one that is kept.
    training_sample = 16
    #: The most by which one player's shaped reward can exceed the other's.
    widest_lead: float

    def __init__(self, rules: Settings, sides: int, genes: int, bound: float) -> None:
        super().__init__(rules, sides)
        self.genes = genes
        self.bound = bound
        #: A random genome's weights lie within plus and minus this.
        self.first_spread = min(1, bound)
        self.spans = [2 * bound * genes] * sides
        self.limits = Limits(genes)
        self.payoffs = NeuralPayoffs(self)
        self.real_genes = [1] * sides

    @abstractmethod
    def winners(
        self, first: Array, second: Array, pairs: Pairs, streams: Array, seed: int
    ) -> Array:
        """Return each pair's payoff in one match. Equal `streams` share random numbers."""

    @abstractmethod
    def training(
        self, first: Array, second: Array, pairs: Pairs, streams: Array, seed: int
    ) -> tuple[Array, int]:
        """Return shaped rewards as `earnings` does, with `streams` as in `winners`."""

    def random_genome(self, side: int) -> Genome:
        return self.legal(np.random.uniform(-1, 1, self.genes) * self.first_spread)

    def repair(self, individual: Individual) -> None:
        if len(individual) != self.genes:
            raise ValueError(f"an individual needs {self.genes} weights, and got {len(individual)}")
        # Packing is the quickest way from a subclass of list to an array.
        packed = struct.pack(f"{self.genes}d", *individual)
        individual[:] = self.legal(np.frombuffer(packed))

    def repair_rows(self, rows: Array, side: int) -> bool:
        rows[:] = self._bounded(rows)
        return not math.isnan(rows.sum())

    def _bounded(self, weights: Array) -> Array:
        # `round` and `clip` would take twice as long, and breeding can't be spread over workers.
        rounded = np.rint(weights * 10.0**DECIMALS) / 10.0**DECIMALS
        return np.minimum(np.maximum(rounded, -self.bound), self.bound)

    def legal(self, weights: Array) -> Genome:
        kept = self._bounded(weights)
        if math.isnan(kept @ kept):  # One NaN spoils the whole sum.
            raise ValueError("a weight is not a number")
        return kept.tolist()


class NeuralPayoffs(Payoffs):
    """Sides make no difference in these games.

    Random networks hardly ever win, so in training a payoff is the lead in shaped earnings.
    """

    game: Neural
    is_zero_sum = True
    block = 64
    matches_per_payoff = 4
    # Of four matches, only a clean sweep is taken for more than luck.
    noise = 0.9

    def paired(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        pair, streams = every_pair(lineups.shape[1], self.matches_per_payoff)
        winners = self.game.winners(groups[0], groups[1], lineups[:, pair], streams, seed)
        return both_seats(winners.reshape(-1, self.matches_per_payoff).mean(axis=1))

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        pairs, streams = _sample(len(mine), theirs, SAMPLE, seed)
        winners = self.game.winners(mine, theirs.genomes, pairs, streams, seed)
        return winners.reshape(-1, SAMPLE).mean(axis=1)

    def reward_table(
        self, side: int, mine: Array, theirs: Array, seed: int, lasting: bool = False
    ) -> tuple[Array, int]:
        repeats = self.game.training_sample if lasting else 1
        pairs = every_pair(len(mine), len(theirs)).repeat(repeats, axis=1)
        streams = np.tile(np.arange(len(theirs) * repeats), len(mine))
        leads, played = self._leads(mine, theirs, pairs, streams, seed)
        return leads.reshape(len(mine), len(theirs), repeats).mean(axis=2), played

    def expected_reward(
        self, side: int, mine: Array, theirs: Mixture, seed: int
    ) -> tuple[Array, int]:
        sample = self.game.training_sample
        pairs, streams = _sample(len(mine), theirs, sample, seed)
        leads, played = self._leads(mine, theirs.genomes, pairs, streams, seed)
        return leads.reshape(-1, sample).mean(axis=1), played

    def _leads(
        self, mine: Array, theirs: Array, pairs: Pairs, streams: Array, seed: int
    ) -> tuple[Array, int]:
        earned, played = self.game.training(mine, theirs, pairs, streams, seed)
        return (earned[:, 0] - earned[:, 1]) / self.game.widest_lead, played


def _sample(players: int, theirs: Mixture, sample: int, seed: int) -> tuple[Pairs, Array]:
    """Return pairs and their `streams`, so that all get the same opponents and random numbers."""
    rows, streams = every_pair(players, sample)
    opponents = theirs.spread(sample, seed)[streams]
    return np.array([rows, opponents]), streams


class NeuralReplies(Replies):
    retrials = 16

    def __init__(self, game: Neural, built_in: dict[str, int]) -> None:
        """A genome of one gene stands for the built-in player with that number."""
        super().__init__(game)
        self.built_in = built_in

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return {name: Mixture.of([[number]]) for name, number in self.built_in.items()}

    def nudge(self, genome: Genome, side: int) -> Genome:
        steps = np.random.normal(0, 0.3, len(genome))
        changed = np.random.random(len(genome)) < 0.1
        return self.game.legal(genome + steps * changed)


def show_weights(genome: Genome, genes: int) -> str:
    first_few = ", ".join(f"{weight:zg}" for weight in genome[:4])
    return f"{genes} weights: {first_few}, …"


def _bounds(game: Neural) -> dict[str, Any]:
    return {"low": -game.bound, "up": game.bound}


#: DEAP's crossovers and mutations for weights, by the names that options give them.
CROSSOVERS = {
    "uniform": Piece(partial(tools.cxUniform, indpb=0.5)),
    "one-point": Piece(tools.cxOnePoint),
    "two-point": Piece(tools.cxTwoPoint),
    "blend": Piece(partial(tools.cxBlend, alpha=0.25)),
    "sbx": Piece(partial(tools.cxSimulatedBinaryBounded, eta=20), from_game=_bounds),
}
STEP = Setting("sigma", 0.3, "The step of a mutation.", real(1e-4, 1000))
MUTATIONS = {
    "gaussian": Piece(partial(tools.mutGaussian, mu=0), {"sigma": STEP, "indpb": GENE_RATE}),
    "polynomial": Piece(
        partial(tools.mutPolynomialBounded, eta=20), {"indpb": GENE_RATE}, from_game=_bounds
    ),
}
