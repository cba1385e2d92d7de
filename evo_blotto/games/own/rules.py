"""What a user says of a game, beside its functions."""

import re
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.settings import Kind, Settings, real, setting, whole


def _read_genome(genes: Any) -> tuple[tuple[float, float], ...]:
    pairs = [
        (gene[0], gene[-1]) if isinstance(gene, range) and gene and gene.step == 1 else gene
        for gene in genes
    ]
    if not 1 <= len(pairs) <= 100_000 or any(isinstance(pair, range | str) for pair in pairs):
        raise ValueError(genes)
    if not all(-1e15 <= low <= high <= 1e15 for low, high in pairs):
        raise ValueError(genes)
    kinds = (
        int if isinstance(low, Integral) and isinstance(high, Integral) else float
        for low, high in pairs
    )
    return tuple((kind(low), kind(high)) for kind, (low, high) in zip(kinds, pairs))


def _read_opponents(named: Any) -> dict[str, Genome]:
    if not all(re.fullmatch(r"[\w -]+", name) and name != "uniform" for name in named):
        raise ValueError(named)
    return {name: np.array(genome, float).tolist() for name, genome in dict(named).items()}


OPPONENTS = Kind("a dict of genomes by plain names other than uniform", _read_opponents)
GENOME = Kind(
    "a list with (lowest, highest) for each of up to 100,000 genes, within ±1e15", _read_genome
)


@dataclass(frozen=True)
class Rules(Settings):
    genome: tuple[tuple[float, float], ...] = setting(
        None, "Whole bounds make a whole gene.", GENOME
    )
    enemy_genome: tuple[tuple[float, float], ...] | None = setting(
        None, "The second side's, if any.", GENOME
    )
    stakes: float = setting(
        1, "The most that play returns. Reports give payoffs as shares of it.", real(1e-9, 1e15)
    )
    luck: int = setting(
        0, "Matches a pairing and seat, where play draws random numbers.", whole(0, 10**6)
    )
    opponents: dict[str, Genome] | None = setting(
        None, "Named genomes to measure the champions against.", OPPONENTS
    )
    name: str = setting("a game of your own", "For the report.", Kind("text", str))
