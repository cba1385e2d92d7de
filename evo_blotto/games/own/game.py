"""A user's game as the engine sees it."""

import hashlib
import math
import random
import threading
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine import method
from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chance import seeded, states
from evo_blotto.engine.duel import Duel, Reply
from evo_blotto.engine.game import Genome, Mixture, Pairs
from evo_blotto.engine.individuals import Individual
from evo_blotto.engine.matrix_game import equilibrium
from evo_blotto.games.own.method import Method
from evo_blotto.games.own.rules import Rules
from evo_blotto.measures.search import best_of
from evo_blotto.settings import InputError

Play = Callable[[Genome, Genome], float]
Repair = Callable[[Genome], Genome | None]
#: The most genomes that are listed, and the most matches spent on an exact answer.
MOST_LISTED, MOST_MATCHES = 20_000, 500_000
#: The genomes in the fixed opponent "uniform", where there are more to choose from.
SAMPLE = 100
#: The matches behind a measure where there is luck, which leave a standard error of at most 0.01.
MEASURED = 10_000
REPAIRS = ("genome repair", "enemy genome repair")
# Not the run's own lock, which a `map` on threads would wait for in vain.
_playing = threading.RLock()
#: The behaviours that this process has seen for itself.
_tested: set[str] = set()


class Own(Duel):
    name, block = "own", 16
    rules: Rules
    #: `behaviour` as the script found it.
    hashed = ""

    def __init__(self, rules: Rules, scripted: dict[str, Any]) -> None:
        self.rules, self.scripted = rules, scripted
        self.bounds = [rules.genome, *filter(None, [rules.enemy_genome])]
        self.sides = len(self.bounds)
        self.matches_per_payoff = max(1, rules.luck) * (2 if self.sides == 1 else 1)
        self.noise = min(0.99, 3 / math.sqrt(self.matches_per_payoff)) if rules.luck else 0.0
        self.history_size = max(8, min(100, math.isqrt(MOST_MATCHES // self.matches_per_payoff)))

    # Two games with one function may differ in what that reads, and so may one game from run to run.
    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return hash((id(self), self.hashed))

    def behaviour(self) -> str:
        if "play" not in self.scripted:
            return ""
        self.hashed = self._test_matches()
        if self._test_matches() != self.hashed:
            raise InputError(
                "play or repair gave two results for the same match. For luck, draw from the global random or "
                "numpy.random and not from a generator of your own, and set the rules' luck"
            )
        _tested.add(self.hashed)
        return self.hashed

    def _test_matches(self) -> str:
        with seeded("test", turn=_playing):
            pairs = [[self.random_genome(side) for side in (0, -1)] for _ in range(40)]
            return hashlib.sha256(repr([round(self._match(*pair), 9) for pair in pairs]).encode()).hexdigest()[:12]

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
        if not (repair := self.scripted.get(REPAIRS[side % self.sides])):
            return genome
        mended = genome if (returned := repair(genome)) is None else returned
        if np.ndim(mended) != 1 or (legal := self.spelt(mended, side)) != list(mended):
            raise InputError(f"repair must return a genome within its bounds, not {mended!r}")
        return legal

    def spelt(self, genome: Genome, side: int) -> Genome:
        """Each gene within its bounds, and of their type."""
        if len(genome) != len(bounds := self.bounds[side]) or any(map(math.isnan, genome)):
            raise InputError(f"a genome is {len(bounds):,} numbers, not {list(genome)[:20]}")
        clipped = (min(max(gene, low), high) for gene, (low, high) in zip(genome, bounds))
        return [round(gene) if type(low) is int else float(gene) for gene, (low, _) in zip(clipped, bounds)]

    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        if "play" not in self.scripted:
            raise InputError("this run's game is in its script, which a run folder doesn't hold. Run the script again")
        if self.hashed and self.hashed not in _tested:
            if self._test_matches() != self.hashed:
                raise InputError("play gives other results on a worker. Does the script's main block change a module?")
            _tested.add(self.hashed)
        ours, theirs = ([self.spelt(row, -side) for row in rows.tolist()] for side, rows in enumerate((first, second)))
        with seeded(seed, turn=_playing):
            before = states()
            payoffs = np.array([self._pairing(ours[row], theirs[column]) for row, column in pairs.T.tolist()])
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
        if isinstance(payoff, bool) or not isinstance(payoff, Real) or not abs(float(payoff)) <= stakes * (1 + 1e-9):
            raise InputError(
                f"play must return a number within the rules' stakes, ±{stakes:g}, "
                f"and gave {payoff!r} for {first[:20]} against {second[:20]}"
            )
        return min(max(float(payoff) / stakes, -1), 1)

    def few(self, side: int, against: int) -> Array | None:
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
        every = self.few(side, len(theirs.genomes))
        return None if every is None else best_of(self, side, theirs, every, seed, exact=True)

    def value(self) -> tuple[float, float]:
        return _value(self) or super().value()

    def measured(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> float:
        if not self.rules.luck:
            return super().measured(side, genome, theirs, seed)
        met = theirs.genomes[theirs.spread(math.ceil(MEASURED / self.matches_per_payoff), seed)]
        return float(self.payoffs_for(side, np.array([genome]), met, seed).mean())

    def measure_every(self, size: int) -> int:
        every = self.few(0, size)
        return min(50, math.ceil((1000 if every is None else len(every)) * 2 / size))


@lru_cache(8)  # Not kept on the game, which travels with every task.
def _listed(game: Own, side: int) -> Array | None:
    bounds = game.bounds[side]
    if sum(math.log(high - low + 1 if type(low) is int else math.inf) for low, high in bounds) > math.log(MOST_LISTED):
        return None
    every = product(*(range(int(low), int(high) + 1) for low, high in bounds))
    with seeded("listed", turn=_playing):
        return np.unique([game.legal(list(genome), side) for genome in every], axis=0)


@lru_cache(8)
def _value(game: Own) -> tuple[float, float] | None:
    second = game.few(1, 1) if game.sides == 2 else None
    if second is None or (first := game.few(0, len(second))) is None:
        return None
    return (equilibrium(game.payoffs(first, second, 0)).value,) * 2


def _draw(low: Any, high: Any) -> float:
    return random.randint(low, high) if type(low) is int else random.uniform(low, high)


def toolbox(
    rules: Rules,
    play: Play | None = None,
    repair: Repair | None = None,
    enemy_repair: Repair | None = None,
    **settings: Any,
) -> Toolbox:
    """A DEAP toolbox for a game in which `play(first, second)` is what the first wins from the second.

    `repair` and `enemy_repair` mend a genome that breaks a rule which the bounds can't express.
    Keywords are the settings of `Method`.
    """
    if not isinstance(rules, Rules) or not rules.genome:
        raise InputError("the first argument must be rules with a genome, such as own.Rules(genome=[(1, 5)])")
    if enemy_repair and not rules.enemy_genome:
        raise InputError("enemy_repair would have no effect, since the rules have no enemy_genome")
    given = zip(("play", *REPAIRS), (play, repair, enemy_repair))
    functions = {name: function for name, function in given if function is not None}
    if not all(map(callable, functions.values())):
        raise InputError("play and repair must be functions")
    game = Own(rules, functions)
    for name, genome in (rules.opponents or {}).items():
        if np.ndim(genome) != 1 or game.legal(genome, -1) != genome:
            raise InputError(f"the opponent {name} is no legal genome")
    return method.assemble(game, Method.of(settings))
