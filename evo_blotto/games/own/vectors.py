"""Real genes in a user's game, kept as arrays from the breeding to the match."""

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.individual import Individual, Population, Sample
from evo_blotto.core.real_genes import RealGenes
from evo_blotto.core.seeds import seeded
from evo_blotto.engine.real_vectors import row_blocks
from evo_blotto.games.own import frozen
from evo_blotto.games.own.frozen import Vector
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.individuals import OwnIndividuals
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


class BoundedGenes(RealGenes):
    def __init__(self, genes: Genes) -> None:
        super().__init__([[(high - low) / 2 or 1 for low, high in each] for each in genes.ranges])
        self.genes = genes

    def members(self, rows: Array, side: int, are_seen: bool) -> Population:
        if are_seen or self.genes.repairs[side]:
            return super().members(rows, side, are_seen)
        lows, highs = np.ascontiguousarray(self.genes.limits[side])

        def clip(block: slice) -> float:
            return float(rows[block].clip(lows, highs, out=rows[block]).sum())

        if np.isnan(sum(parallel.on_this_machine(clip, row_blocks(rows)))):
            return super().members(rows, side, are_seen)  # Their repair names the fault.
        return [Sample(row, side) for row in rows]


class FrozenGenes(RealGenes):
    """For a plain toolbox whose random genomes are floats of one length. They have no bounds."""

    def __init__(self, own: OwnIndividuals) -> None:
        samples = [each for each in own.samples if each is not None]
        spreads = [np.ptp(each.reshape(len(each), -1), axis=0) / 2 for each in samples]
        super().__init__([np.where(spread, spread, 1).tolist() for spread in spreads] or [1])
        self.own = own
        self.examples = [each[0] for each in samples]
        with seeded("samples"):
            self.types = [own.random_genome(side)[0].type for side in range(len(samples))]

    def numbers(self, population: Population) -> Array:
        side = population[0].side
        rows = frozen.stacked([member[0] for member in population])
        if rows is None:  # A repair may have put an int among the floats.
            rows = self.own.numbers(np.array(population), side)
        if rows is None or rows.shape[1:] != self.examples[side].shape:
            raise InputError("this breeding needs every genome to be floats of one length")
        return rows.reshape(len(rows), -1).astype(float, copy=False)

    def members(self, rows: Array, side: int, are_seen: bool) -> Population:
        example = self.examples[side]
        rows = rows.astype(example.dtype, copy=False).reshape(len(rows), *example.shape)
        genomes = [[Vector.of(row, self.types[side])] for row in rows]
        if "repair" in self.own.operators[side]:
            genomes = [self.own.genome(self.own.player(genome, side), side) for genome in genomes]
        return [Individual(genome, side) for genome in genomes]
