"""The rules hold what a user says of a game, beside its functions."""

import math
import re
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.settings import Kind, Settings, real, setting, whole


def _read_genome(genes: Any) -> tuple[tuple[float, float], ...]:
    bounds = tuple(_read_bounds(gene) for gene in genes)
    if not 1 <= len(bounds) <= 100_000:
        raise ValueError(genes)
    return bounds


def _read_bounds(gene: Any) -> tuple[float, float]:
    """Return a gene's lowest and highest value, from a pair or from a range without gaps."""
    if isinstance(gene, range) and gene and gene.step == 1:
        gene = (gene[0], gene[-1])
    if isinstance(gene, range | str):
        raise ValueError(gene)
    low, high = gene
    low = -math.inf if low is None else low
    high = math.inf if high is None else high
    is_low_sound = low == -math.inf or abs(low) <= 1e15
    is_high_sound = high == math.inf or abs(high) <= 1e15
    if not (is_low_sound and is_high_sound and low <= high):
        raise ValueError(gene)
    if isinstance(low, Integral) and isinstance(high, Integral):
        return int(low), int(high)
    return float(low), float(high)


def _read_opponents(named: Any) -> dict[str, Genome]:
    if not all(re.fullmatch(r"[\w -]+", name) and name != "uniform" for name in named):
        raise ValueError(named)
    return {name: _read_opponent(opponent) for name, opponent in dict(named).items()}


def _read_opponent(opponent: Any) -> Any:
    """A run folder has only a function's name."""
    if callable(opponent) or (isinstance(opponent, str) and opponent.startswith("function ")):
        return opponent
    return np.array(opponent, float).tolist()


OPPONENTS = Kind(
    "a dict of genomes or functions by plain names other than uniform", _read_opponents
)
GENOME = Kind(
    "a list with (lowest, highest) for each of up to 100,000 genes, each within ±1e15 or None",
    _read_genome,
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
    opponents: dict[str, Any] | None = setting(
        None, "Named genomes or functions to measure the champions against.", OPPONENTS
    )
    name: str = setting("a game of your own", "For the report.", Kind("text", str))

    def asdict(self) -> dict[str, Any]:
        rules = super().asdict()
        for name in ("genome", "enemy_genome"):
            if rules[name]:  # JSON has no infinity.
                rules[name] = [
                    [None if math.isinf(end) else end for end in gene] for gene in rules[name]
                ]
        for name, opponent in (self.opponents or {}).items():
            if callable(opponent):
                rules["opponents"][name] = f"function {name}"
        return rules
