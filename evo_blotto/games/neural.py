"""What Pong and tanks share as games: genomes of weights, and matches that are few and down to luck."""

import math
import struct
from abc import abstractmethod
from functools import partial

import numpy as np
from deap import tools

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.duel import Duel
from evo_blotto.engine.game import Genome, Mixture, Pairs, every_pair
from evo_blotto.engine.individuals import Individual
from evo_blotto.engine.method import Piece

#: Weights keep this many decimals, so that the log of a genome is exact and short.
DECIMALS = 4
#: The matches behind each of `expected`.
SAMPLE = 16


class Neural(Duel):
    genome_word, matches_word, block = "weights", "ticks", 64
    # Of four matches, only a clean sweep is taken for more than luck.
    matches_per_payoff, noise = 4, 0.9
    retrials = 16

    def __init__(self, genes: int, bound: float, built_in: dict[str, int]) -> None:
        """A genome of one gene stands for the built-in player with that number."""
        self.genes, self.bound, self.built_in = genes, bound, built_in

    @abstractmethod
    def winners(self, first: Array, second: Array, pairs: Pairs, luck: Array, seed: int) -> Array:
        """The payoff of one match for each pair. Matches with the same number in `luck` start alike."""

    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        pair, luck = every_pair(pairs.shape[1], self.matches_per_payoff)
        return self.winners(first, second, pairs[:, pair], luck, seed).reshape(-1, self.matches_per_payoff).mean(axis=1)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        """An estimate, in which all of `mine` get the same opponents and luck. Sides make no difference."""
        rows, luck = every_pair(len(mine), SAMPLE)
        pairs = np.array([rows, theirs.spread(SAMPLE, seed)[luck]])
        return self.winners(mine, theirs.genomes, pairs, luck, seed).reshape(-1, SAMPLE).mean(axis=1)

    def matches_per_expected(self, theirs: Mixture) -> int:
        return SAMPLE

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return {name: Mixture.of([[number]]) for name, number in self.built_in.items()}

    def show(self, genome: Genome, side: int) -> str:
        return f"{self.genes} weights: {', '.join(f'{weight:zg}' for weight in genome[:4])}, …"

    def span(self, side: int) -> float:
        return 2 * self.bound * self.genes

    def random_genome(self, side: int) -> Genome:
        return self._legal(np.random.uniform(-1, 1, self.genes) * min(1, self.bound))

    def repair(self, individual: Individual) -> None:
        if len(individual) != self.genes:
            raise ValueError(f"an individual needs {self.genes} weights, and got {len(individual)}")
        individual[:] = self._legal(np.frombuffer(struct.pack(f"{self.genes}d", *individual)))

    def nudge(self, genome: Genome, side: int) -> Genome:
        return self._legal(genome + np.random.normal(0, 0.3, self.genes) * (np.random.random(self.genes) < 0.1))

    def _legal(self, weights: Array) -> Genome:
        # Not `round` and `clip`, which take twice as long. Breeding can't be spread, so this bounds the speed-up.
        kept = np.minimum(np.maximum(np.rint(weights * 10.0**DECIMALS) / 10.0**DECIMALS, -self.bound), self.bound)
        if math.isnan(kept @ kept):
            raise ValueError("a weight is not a number")
        return kept.tolist()


def stock_operators(bound: float, sigma: float, gene_rate: float) -> dict[str, Piece]:
    """DEAP's crossovers and mutations for weights, by the names that options give them."""
    bounded = {"eta": 20, "low": -bound, "up": bound}
    return {
        "uniform": partial(tools.cxUniform, indpb=0.5),
        "one-point": tools.cxOnePoint,
        "two-point": tools.cxTwoPoint,
        "blend": partial(tools.cxBlend, alpha=0.25),
        "sbx": partial(tools.cxSimulatedBinaryBounded, **bounded),
        "gaussian": partial(tools.mutGaussian, mu=0, sigma=sigma, indpb=gene_rate),
        "polynomial": partial(tools.mutPolynomialBounded, **bounded, indpb=gene_rate),
    }
