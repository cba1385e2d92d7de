"""A batch holds some matches of a user's game, as genomes and the lineups that they play in."""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.numerics.arrays import Array, Lineups


def seed_of_part(seed: int, start: int) -> int:
    """The stride is a large prime, so that the parts of batches with nearby seeds share none."""
    return seed + 7919 * start


class Pool(NamedTuple):
    """These genomes may take a seat. Lineups count through the arrays as through one."""

    side: int
    parts: tuple[Array, ...]

    def genomes(self) -> list[Genome]:
        return [genome for part in self.parts for genome in part.tolist()]

    def only(self, rows: Array) -> "Pool":
        """Return the pool of just these rows, which are in rising order."""
        parts = []
        for part in self.parts:
            parts.append(part[rows[rows < len(part)]])
            rows = rows[rows >= len(part)] - len(part)
        return Pool(self.side, tuple(filter(len, parts)))

    def digests(self) -> list[bytes]:
        """Return 16 bytes for each genome, which are equal only for equal genomes."""
        digests = []
        for part in self.parts:
            for row in part:
                is_numeric = row.dtype != object
                content = row.astype(float).tobytes() if is_numeric else repr(list(row)).encode()
                digests.append(hashlib.blake2b(content, digest_size=16).digest())
        return digests


class Batch(NamedTuple):
    #: There is one for each seat.
    pools: list[Pool]
    lineups: Lineups
    seed: int

    @property
    def size(self) -> int:
        return int(self.lineups.shape[1])

    def by_seat(self, make: Callable[[Pool], Any]) -> list[Any]:
        """Return what `make` gives for each seat's pool. Seats that share a pool share that too."""
        distinct = {id(pool): pool for pool in self.pools}
        made = {key: make(pool) for key, pool in distinct.items()}
        return [made[id(pool)] for pool in self.pools]

    def keys(self) -> list[bytes]:
        """Return for each match a key that tells who plays in which seat."""
        digests = self.by_seat(Pool.digests)
        lineups = self.lineups.T.tolist()
        return [b"".join(seat[row] for seat, row in zip(digests, each)) for each in lineups]

    def reseeded_part(self, places: Any) -> "Batch":
        """Return that part with luck of its own, which is the same wherever it is played."""
        return self.part(places, seed_of_part(self.seed, 1 + int(places[0])))

    def part(self, places: Any, seed: int) -> "Batch":
        """Return the matches in these places, with only the genomes that they need."""
        pools = []
        lineups = []
        for pool, rows in zip(self.pools, self.lineups[:, places]):
            needed, renumbered = np.unique(rows, return_inverse=True)
            pools.append(pool.only(needed))
            lineups.append(renumbered)
        return Batch(pools, np.array(lineups), seed)
