"""A list of distinct genomes that only grows, at a cost that doesn't depend on its length."""

from collections import defaultdict

import numpy as np

from evo_blotto.numerics.arrays import Array


class Shelf:
    """`rows` shows the start of a larger array, so an earlier `rows` never changes."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self._room = rows
        self._rows_by_hash: dict[int, list[int]] = defaultdict(list)
        for row, genome in enumerate(rows):
            self._rows_by_hash[_hash(genome)].append(row)

    def row_of(self, genome: Array) -> int:
        """Where it is. A new one is put at the end."""
        alike = self._rows_by_hash[_hash(genome)]
        for row in alike:
            if (self.rows[row] == genome).all():
                return row
        row = len(self.rows)
        gene_type = np.result_type(self._room, genome)
        if row == len(self._room) or gene_type != self._room.dtype:
            self._room = np.empty((2 * row, len(genome)), gene_type)
            self._room[:row] = self.rows
        self._room[row] = genome
        self.rows = self._room[: row + 1]
        alike.append(row)
        return row


def _hash(genome: Array) -> int:
    return hash(tuple(genome.tolist()))
