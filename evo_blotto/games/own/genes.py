"""This module draws, mutates and repairs the genomes of a user's game within their bounds."""

import math
import random
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.games.own.players import Players
from evo_blotto.games.own.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.network import Network
from evo_blotto.settings import InputError
from evo_blotto.wording import shown

Repair = Callable[[Genome], Genome | None]
#: The names of each side's repair function in a run's setup.
REPAIRS = ("genome repair", "enemy genome repair")
#: The most genomes that are listed.
MOST_LISTED = 20_000


class Genes(Players):
    are_copied = True

    def __init__(self, rules: Rules, functions: dict[str, Any]) -> None:
        super().__init__()
        #: For each side, the lowest and the highest value of each gene.
        self.bounds = [rules.genome]
        if rules.enemy_genome:
            self.bounds.append(rules.enemy_genome)
        #: The same as two arrays.
        self.limits = [np.array(bounds).T for bounds in self.bounds]
        #: The range of each gene in random genomes, which is also the measure of its steps.
        self.ranges = [[_finite(low, high) for low, high in bounds] for bounds in self.bounds]
        for side, layers in enumerate(rules.layers or ()):
            if layers:
                self.ranges[side] = [(-spread, spread) for spread in Network(layers).spreads()]
        self.repairs = [functions.get(name) for name in REPAIRS[: len(self.bounds)]]

    def are_real(self) -> bool:
        return all(type(low) is float for bounds in self.bounds for low, _ in bounds)

    def random_genome(self, side: int) -> Genome:
        return self.legal([_draw(low, high) for low, high in self.ranges[side]], side)

    def genome(self, individual: Any, side: int) -> Genome:
        if np.ndim(individual) != 1 or self.legal(list(individual), side) != list(individual):
            raise InputError(f"{shown(individual)} is no legal genome")
        return self.within_bounds(individual, side)

    def player(self, genome: Genome, side: int) -> Genome:
        return self.within_bounds(genome, side)

    def numbers(self, genomes: Array, side: int) -> Array | None:
        if genomes.dtype.kind not in "iuf":  # An opponent that goes by its name is among them.
            return None
        are_whole = all(type(low) is int for low, _ in self.bounds[side])
        return genomes.astype(np.int64 if are_whole else float, order="C")

    def mutated(self, genome: Genome, side: int) -> Genome:
        """Change a gene or a few, each by a step of any size."""
        genome = list(genome)
        while True:
            gene = random.randrange(len(genome))
            low, high = self.ranges[side][gene]
            direction = random.choice((-1, 1))
            smallest = 1 if type(low) is int else 0
            step = max(smallest, (high - low) * 0.001 ** random.random())
            if random.random() < 0.3:
                genome[gene] = _draw(low, high)
            else:
                genome[gene] += direction * step
            if random.random() < 0.7:
                return self.legal(genome, side)

    def child(self, parents: list[Genome], side: int) -> Genome:
        """It comes from a step of differential evolution, or from crossover and mutation."""
        first, second, third = np.array(parents)
        if random.random() < 0.4 and parents[1] != parents[2]:
            return self.legal((first + random.random() * (second - third)).tolist(), side)
        if random.random() < 0.7:
            first = np.where(np.random.random(len(first)) < 0.5, first, second)
        return self.mutated(first.tolist(), side)

    def legal(self, genome: Genome, side: int) -> Genome:
        """Return the genome within its bounds, and mended by the user's repair."""
        genome = self.within_bounds(genome, side)
        repair = self.repairs[side]
        if repair is None:
            return genome
        mended = repair(genome)
        if mended is None:  # It worked in place.
            mended = genome
        if np.ndim(mended) == 1:
            legal = self.within_bounds(mended, side)
            if legal == list(mended):
                return legal
        raise InputError(f"repair must return a genome within its bounds, not {mended!r}")

    def within_bounds(self, genome: Genome, side: int) -> Genome:
        """Return the genes clipped to their bounds, and of their bounds' type."""
        bounds = self.bounds[side]
        if len(genome) != len(bounds) or any(map(math.isnan, genome)):
            raise InputError(f"a genome is {len(bounds):,} numbers, not {list(genome)[:20]}")
        genes = []
        for gene, (low, high) in zip(genome, bounds):
            if type(gene) is not type(low) or not low <= gene <= high:
                clipped = min(max(gene, low), high)
                gene = round(clipped) if type(low) is int else float(clipped)
            genes.append(gene)
        return genes

    def every(self, side: int) -> Array | None:
        """Return all legal genomes, if they are few."""
        count = 1.0
        for low, high in self.bounds[side]:
            count *= high - low + 1 if type(low) is int else math.inf
        if count > MOST_LISTED:
            return None
        ranges = [range(int(low), int(high) + 1) for low, high in self.bounds[side]]
        return np.unique([self.legal(list(genome), side) for genome in product(*ranges)], axis=0)


def _finite(low: float, high: float) -> tuple[float, float]:
    """A gene without bounds starts from -1 to 1, and one with a single bound within 2 of that."""
    if math.isinf(low) and math.isinf(high):
        return -1.0, 1.0
    if math.isinf(low):
        return high - 2, high
    if math.isinf(high):
        return low, low + 2
    return low, high


def _draw(low: Any, high: Any) -> float:
    return random.randint(low, high) if type(low) is int else random.uniform(low, high)
