"""A game of your own: the bounds of each gene, and a Python function that plays two genomes."""

import math
import random
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from numbers import Integral, Real
from typing import Any

import numpy as np
from deap import tools
from deap.base import Toolbox

from evo_blotto import parallel
from evo_blotto.engine import method
from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chance import seeded, states
from evo_blotto.engine.duel import Duel, Reply
from evo_blotto.engine.game import Genome, Mixture
from evo_blotto.engine.individuals import Individual
from evo_blotto.engine.matrix_game import equilibrium
from evo_blotto.measures.search import best_of
from evo_blotto.settings import InputError, Kind, Settings, real, setting, whole

Play = Callable[[Genome, Genome], float]
Legal = Callable[[Genome], Genome | None]
#: The most genomes that are listed, and the most matches spent on an exact answer.
MOST_LISTED, MOST_MATCHES = 20_000, 500_000
#: The genomes in the fixed opponent "uniform", where there are more to choose from.
SAMPLE = 100
# Not the run's own lock, which a `map` on threads would wait for in vain.
_playing = threading.RLock()


def _read_genome(genes: Any) -> tuple[tuple[float, float], ...]:
    pairs = [(gene[0], gene[-1]) if isinstance(gene, range) and gene and gene.step == 1 else gene for gene in genes]
    if not 1 <= len(pairs) <= 100_000 or any(isinstance(pair, range | str) for pair in pairs):
        raise ValueError(genes)
    if not all(-1e15 <= low <= high <= 1e15 for low, high in pairs):
        raise ValueError(genes)
    kinds = (int if isinstance(low, Integral) and isinstance(high, Integral) else float for low, high in pairs)
    return tuple((kind(low), kind(high)) for kind, (low, high) in zip(kinds, pairs))


def _read_opponents(named: Any) -> dict[str, Genome]:
    if not all(re.fullmatch(r"[\w -]+", name) and name != "uniform" for name in named):
        raise ValueError(named)
    return {name: np.array(genome, float).tolist() for name, genome in dict(named).items()}


OPPONENTS = Kind("a dict of genomes by plain names other than uniform", _read_opponents)
GENOME = Kind("a list with (lowest, highest) for each of up to 100,000 genes, within ±1e15", _read_genome)


@dataclass(frozen=True)
class Rules(Settings):
    genome: tuple[tuple[float, float], ...] = setting(None, "Whole bounds make a whole gene.", GENOME)
    enemy_genome: tuple[tuple[float, float], ...] | None = setting(None, "The second side's, if any.", GENOME)
    stakes: float = setting(1, "The most that play returns. Reports give payoffs as shares of it.", real(1e-9, 1e15))
    luck: int = setting(0, "Matches a pairing and seat, where play draws random numbers.", whole(0, 10**6))
    opponents: dict[str, Genome] | None = setting(None, "Named genomes to measure the champions against.", OPPONENTS)
    name: str = setting("a game of your own", "For the report.", Kind("text", str))


class Method(method.Method):
    def register(self, toolbox: Toolbox) -> None:
        super().register(toolbox)
        toolbox.register("mate", tools.cxUniform, indpb=0.5)
        toolbox.register("mutate", nudge, toolbox)
        toolbox.register("map", parallel.spread_python)


def nudge(toolbox: Toolbox, individual: Individual) -> tuple[Genome]:
    return (toolbox.game.nudge(individual, individual.side),)


class Own(Duel):
    name, block = "own", 16
    rules: Rules
    # Two games with one function may still differ, in what that reads.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, rules: Rules, scripted: dict[str, Any]) -> None:
        self.rules, self.scripted = rules, scripted
        self.bounds = [rules.genome, *filter(None, [rules.enemy_genome])]
        self.sides = len(self.bounds)
        self.matches_per_payoff = max(1, rules.luck) * (2 if self.sides == 1 else 1)
        self.noise = min(0.99, 3 / math.sqrt(self.matches_per_payoff)) if rules.luck else 0.0
        self.history_size = max(8, min(100, math.isqrt(MOST_MATCHES // self.matches_per_payoff)))

    @property
    def title(self) -> str:
        return self.rules.name

    def describe(self) -> str:
        genes = " against ".join(f"{len(bounds):,}" for bounds in self.bounds)
        seats = "Each pair plays from both seats." if self.sides == 1 else "Each side has its own seat."
        unit = f" Payoffs are shares of the stakes, {self.rules.stakes:g}." * (self.rules.stakes != 1)
        return f"The rules are a Python function of {genes} gene{'s' * (genes != '1')}. {seats}{unit}"

    def span(self, side: int) -> float:
        return sum(high - low for low, high in self.bounds[side]) or 1

    def random_genome(self, side: int) -> Genome:
        return self.legal([_draw(*bounds) for bounds in self.bounds[side]], side)

    def nudge(self, genome: Genome, side: int) -> Genome:
        """Change a gene or a few, each by a step of any size."""
        genome = list(genome)
        while True:
            low, high = self.bounds[side][gene := random.randrange(len(genome))]
            step = random.choice((-1, 1)) * max(type(low) is int, (high - low) * 0.001 ** random.random())
            genome[gene] = _draw(low, high) if random.random() < 0.3 else genome[gene] + step
            if random.random() < 0.7:
                return self.legal(genome, side)

    def repair(self, individual: Individual) -> None:
        individual[:] = self.legal(individual, individual.side)

    def legal(self, genome: Genome, side: int) -> Genome:
        genome = self.spelt(genome, side)
        if "legal" not in self.scripted:
            return genome
        mended = self.scripted["legal"](genome)
        if self.spelt(mended := genome if mended is None else list(mended), side) != mended:
            raise InputError(f"legal must return a genome within its bounds, not {mended}")
        return self.spelt(mended, side)

    def spelt(self, genome: Genome, side: int) -> Genome:
        """Each gene within its bounds, and of their type."""
        if len(genome) != len(bounds := self.bounds[side]) or any(map(math.isnan, genome)):
            raise InputError(f"a genome is {len(bounds):,} numbers, not {list(genome)[:20]}")
        clipped = (min(max(gene, low), high) for gene, (low, high) in zip(genome, bounds))
        return [round(gene) if type(low) is int else float(gene) for gene, (low, _) in zip(clipped, bounds)]

    def payoffs(self, first: Array, second: Array, seed: int) -> Array:
        return self._played(first, second, np.ones((len(first), len(second)), bool), seed)

    def among(self, group: Array, seed: int) -> Array:
        return self._played(group, group, np.triu(np.ones((len(group), len(group)), bool), 1), seed)

    def _played(self, first: Array, second: Array, met: Array, seed: int) -> Array:
        if "play" not in self.scripted:
            raise InputError("this run's game is in its script, which a run folder doesn't hold. Run the script again")
        ours, theirs = ([self.spelt(row, -side) for row in rows.tolist()] for side, rows in enumerate((first, second)))
        payoffs = np.zeros(met.shape)
        with seeded(seed, turn=_playing):
            before = states()
            for row, column in np.argwhere(met).tolist():
                payoffs[row, column] = self._pairing(ours[row], theirs[column])
            if not self.rules.luck and states() != before:
                raise InputError("play draws random numbers, so set the rules' luck to the matches that a pairing gets")
        return payoffs

    def _pairing(self, first: Genome, second: Genome) -> float:
        total = 0.0
        for _ in range(max(1, self.rules.luck)):
            total += self._match(first, second) - (self._match(second, first) if self.sides == 1 else 0)
        return total / self.matches_per_payoff

    def _match(self, first: Genome, second: Genome) -> float:
        payoff, stakes = self.scripted["play"](first.copy(), second.copy()), self.rules.stakes
        if isinstance(payoff, bool) or not isinstance(payoff, Real) or not abs(float(payoff)) <= stakes:
            raise InputError(
                f"play must return a number within the rules' stakes, ±{stakes:g}, "
                f"and gave {payoff!r} for {first[:20]} against {second[:20]}"
            )
        return float(payoff) / stakes

    def _few(self, side: int, against: int) -> Array | None:
        """Every genome of that side, if playing each against that many gives an exact answer in good time."""
        every = None if self.rules.luck else _listed(self, side)
        return every if every is not None and len(every) * against * self.matches_per_payoff <= MOST_MATCHES else None

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        with seeded("uniform", turn=_playing):
            every = _listed(self, side)
            drawn = [self.random_genome(side) for _ in range(SAMPLE)] if every is None or len(every) > SAMPLE else every
        named = (self.rules.opponents or {}).items() if side == self.sides - 1 else ()
        return {"uniform": Mixture.of(drawn)} | {name: Mixture.of([genome]) for name, genome in named}

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply | None:
        every = self._few(side, len(theirs.genomes))
        return None if every is None else best_of(self, side, theirs, every, seed, exact=True)

    def value(self) -> tuple[float, float]:
        return self._value or super().value()

    @cached_property
    def _value(self) -> tuple[float, float] | None:
        second = self._few(1, 1) if self.sides == 2 else None
        if second is None or (first := self._few(0, len(second))) is None:
            return None
        return (equilibrium(self.payoffs(first, second, 0)).value,) * 2

    def measure_every(self, size: int) -> int:
        every = self._few(0, size)
        return min(50, math.ceil((1000 if every is None else len(every)) * 2 / size))


@lru_cache(8)  # Not kept on the game, which travels with every task.
def _listed(game: Own, side: int) -> Array | None:
    bounds = game.bounds[side]
    if sum(math.log(high - low + 1 if type(low) is int else math.inf) for low, high in bounds) > math.log(MOST_LISTED):
        return None
    every = product(*(range(int(low), int(high) + 1) for low, high in bounds))
    with seeded("listed", turn=_playing):
        return np.unique([game.legal(list(genome), side) for genome in every], axis=0)


def _draw(low: Any, high: Any) -> float:
    return random.randint(low, high) if type(low) is int else random.uniform(low, high)


def toolbox(
    rules: Rules,
    play: Play | None = None,
    legal: Legal | None = None,
    **settings: Any,
) -> Toolbox:
    """A DEAP toolbox for a game in which `play(first, second)` is what the first wins from the second.

    `legal` mends a genome that breaks a rule which the bounds can't express. Keywords are the settings of `Method`.
    """
    if not isinstance(rules, Rules) or not rules.genome:
        raise InputError("the first argument must be rules with a genome, such as own.Rules(genome=[(1, 5)])")
    functions = {name: function for name, function in {"play": play, "legal": legal}.items() if function is not None}
    if not all(map(callable, functions.values())):
        raise InputError("play and legal must be functions")
    game = Own(rules, functions)
    for name, genome in (rules.opponents or {}).items():
        if np.ndim(genome) != 1 or game.spelt(genome, -1) != genome:
            raise InputError(f"the opponent {name} is no genome within the bounds")
    return method.assemble(game, Method.of(settings))
