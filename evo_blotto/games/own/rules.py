"""The rules hold what is known of a user's game beside its functions, such as who sits where."""

import math
import re
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Seats
from evo_blotto.games.own.frozen import FrozenEncoding
from evo_blotto.games.own.opponents import MIXED, strategies_of
from evo_blotto.numerics.network import LAYERS, Network
from evo_blotto.settings import FLAG, InputError, Kind, Settings, checked, real, setting, whole
from evo_blotto.wording import counted, listing

MOST_GENES = 100_000


def _read_genome(genes: Any) -> tuple[tuple[float, float], ...]:
    if isinstance(genes, Network):
        genes = [(None, None)] * min(genes.size, MOST_GENES + 1)
    bounds = tuple(_read_bounds(gene) for gene in genes)
    if not 1 <= len(bounds) <= MOST_GENES:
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


def _read_opponents(named: Any) -> dict[str, Any]:
    if not all(re.fullmatch(r"[\w -]+", name) and name != "uniform" for name in named):
        raise ValueError(named)
    return {name: _read_opponent(name, opponent) for name, opponent in dict(named).items()}


def _read_opponent(name: str, opponent: Any) -> Any:
    """A run folder has only a function's name, and a mixture as a dict of its two fields."""
    if callable(opponent) or (isinstance(opponent, str) and opponent.startswith("function ")):
        return opponent
    if isinstance(opponent, dict):
        opponent = Mixture(**opponent)
    if not isinstance(opponent, MIXED):
        return np.array(opponent, float).tolist()
    strategies, probabilities = strategies_of(name, opponent, -1, FrozenEncoding())
    return {"genomes": np.array(strategies, float).tolist(), "probabilities": probabilities}


OPPONENTS = Kind(
    "a dict of genomes, functions, mixtures or runs by plain names other than uniform",
    _read_opponents,
)
GENOME = Kind(
    "a Network, or a list with (lowest, highest) for each gene, within ±1e15 or None. "
    f"It may have {MOST_GENES:,} genes",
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
        None, "Named genomes, functions, mixtures or runs to measure against.", OPPONENTS
    )
    name: str = setting("a game of your own", "For the report.", Kind("text", str))
    layers: list[Any] | None = setting(
        None,
        "Each side's layers, which a Network as its genome gives.",
        Kind("a list for each side", lambda sides: [each and LAYERS.read(each) for each in sides]),
    )

    def __post_init__(self) -> None:
        given = [each for each in (self.genome, self.enemy_genome) if each is not None]
        layers = [each.layers if isinstance(each, Network) else None for each in given]
        if any(layers):
            object.__setattr__(self, "layers", layers)
        super().__post_init__()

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


MOST_PLAYERS = 200
PLAYERS = whole(2, MOST_PLAYERS)


def _read_seats(given: Any) -> Seats:
    seats = tuple(given)
    if not all(isinstance(side, Integral) for side in seats):
        raise ValueError(given)
    if not 2 <= len(seats) <= MOST_PLAYERS or set(seats) != set(range(len(set(seats)))):
        raise ValueError(given)
    return tuple(map(int, seats))


SEATS = Kind(
    f"the population in each of 2 to {MOST_PLAYERS} seats, counted from 0 as in (0, 0, 0, 1)",
    _read_seats,
)


def usual_seats(sides: int) -> Seats:
    return (0, 0) if sides == 1 else tuple(range(sides))


def seats_for(sides: int, players: Any, seats: Any) -> Seats:
    """Return the seats of that many populations, from what the user has said of them."""
    populations = counted(sides, "population")
    if players is not None:
        players = checked("players", players, PLAYERS)
    if seats is None:
        seats = (0,) * players if players and sides == 1 else usual_seats(sides)
        if players and players != len(seats):
            raise InputError(
                f"players is {players}, and there are {populations}. "
                "Say which of them fills each seat, as in seats=(0, 0, 0, 1)"
            )
    seats = checked("seats", seats, SEATS)
    if players and players != len(seats):
        raise InputError(f"players is {players}, and the game has {len(seats)} seats")
    if seats == (1, 0):
        raise InputError("in a game for two the first population has the first seat, so swap them")
    if max(seats) + 1 != sides:
        raise InputError(
            f"seats names {counted(max(seats) + 1, 'population')}, and the script has {populations}"
        )
    return seats


def _read_weights(sides: Any) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(map(float, weights)) for weights in sides)


def _read_by_side(sides: Any) -> list[dict[str, str]]:
    return [dict(named) for named in sides]


@dataclass(frozen=True)
class PlainRules(Settings):
    """These are the rules on a plain toolbox. Most of them are found by a few test matches."""

    name: str = setting("a game of your own", "For the report.", Kind("text", str))
    weights: tuple[tuple[float, ...], ...] = setting(
        ((1,),), "Those of each population's fitness.", Kind("a list for each side", _read_weights)
    )
    zero_sum: bool = setting(True, "Whether play returns what the first wins.", FLAG)
    scale: float = setting(1, "About the largest payoff, as a power of ten.", real(1e-50, 1e50))
    luck: int = setting(
        0, "Matches a pairing and seat, where play draws random numbers.", whole(0, 10**6)
    )
    opponents: list[dict[str, str]] | None = setting(
        None,
        "The fixed opponents in each seat.",
        Kind("a dict for each side", _read_by_side),
    )
    evaluate_alone: bool | None = setting(None, "True if the toolbox has no play.", FLAG)
    seats: Seats | None = setting(None, "Unless it is a usual game for two.", SEATS)
    cooperative: bool | None = setting(None, "True if all share what play returns.", FLAG)

    @property
    def seating(self) -> Seats:
        return self.seats or usual_seats(self.sides)

    @property
    def sides(self) -> int:
        return len(self.weights)

    def __str__(self) -> str:
        if self.evaluate_alone:
            return "Fitness is what the script's evaluate gives."
        if self.cooperative or len(self.seating) > 2:
            return self._with_lineups()
        if self.zero_sum:
            sentences = ["The rules are a function that says what one player wins from the other."]
        else:
            sentences = ["The rules are a function that says what each player earns."]
        if self.sides == 1:
            sentences.append("Each pair plays from both seats.")
        else:
            sentences.append("Each side has its own seat.")
        if self.luck:
            times = counted(self.luck, "time")
            sentences.append(f"Luck plays a part, and a pair meets {times} in each seating.")
        return " ".join(sentences)

    def _with_lineups(self) -> str:
        players = len(self.seating)
        if self.cooperative:
            sentences = [f"The rules are a function that scores a team of {players}."]
        else:
            sentences = [f"The rules are a function that says what each of {players} earns."]
        if self.sides == 1:
            sentences.append("One population fills all the seats.")
        elif self.sides == players:
            sentences.append("Each side has its own seat.")
        else:
            counts = [self.seating.count(side) for side in range(self.sides)]
            sentences.append(f"The sides fill {listing(counts)} of the seats.")
        if self.luck:
            sentences.append(f"Luck plays a part, and a lineup plays {counted(self.luck, 'time')}.")
        return " ".join(sentences)
