"""The measures of a user's game. Its matches may be slow, so they keep within an allowance."""

import copy
import math
import sys
import time
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np

from evo_blotto.core.general_sum import Deviation, GeneralSum
from evo_blotto.core.individual import Genome
from evo_blotto.core.measuring import Measuring, Reply
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.search import best_of, climb, starting_points
from evo_blotto.core.seeds import seeded
from evo_blotto.core.zero_sum import Expecting, ZeroSum
from evo_blotto.games.own.frozen import Named
from evo_blotto.games.own.matches import PLAYING, Matches
from evo_blotto.games.own.payoffs import OwnEarnings, OwnZeroSum
from evo_blotto.games.own.players import Players
from evo_blotto.numerics.arrays import Array, Pairs, blocks

#: The genomes in the fixed opponent "uniform", where there are more to choose from.
SAMPLE = 100
#: The least and the most matches behind a figure where there is luck.
LEAST_MEASURED = 100
MOST_MEASURED = 10_000
#: The least pairings behind such a figure, so that their spread shows how far luck moves it.
LEAST_TRIES = 10
#: A measurement seeks replies to the champion, to the population and perhaps to a mixture.
REPLIES = 3
#: A compiled game may always spend this many matches on a measurement.
CHEAP = 20_000
MOST_FOR_HISTORY = 500_000
#: The steps uphill from a good reply that the run already holds.
LAST_STEPS = 12
#: The seconds between two lines of progress.
QUIET = 3


class Progress:
    """Says on standard error that the measures are at work, once they take a while."""

    def __init__(self) -> None:
        self.matches = 0
        self.due = time.monotonic() + QUIET

    def add(self, matches: int) -> None:
        self.matches += matches
        if time.monotonic() > self.due:
            print(f"measuring: {self.matches:,} matches so far", file=sys.stderr, flush=True)
            self.due = time.monotonic() + QUIET


class Watched(ZeroSum):
    """The game's payoffs with progress shown. With a `table`, no pair is played twice."""

    def __init__(self, inner: OwnZeroSum, table: dict[Any, float] | None = None) -> None:
        self.inner = inner
        self.table = table
        self.progress = Progress()
        self.matches_per_payoff = inner.matches_per_payoff
        self.noise = inner.noise
        self.is_bounded = inner.is_bounded
        self.scale = inner.scale

    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        if self.table is None:
            return self._played(first, second, pairs, seed)
        ours = list(map(tuple, first.tolist()))
        theirs = list(map(tuple, second.tolist()))
        keys = [(ours[row], theirs[column]) for row, column in pairs.T.tolist()]
        new = {key: place for place, key in enumerate(keys) if key not in self.table}
        if new:
            payoffs = self._played(first, second, pairs[:, list(new.values())], seed)
            self.table.update(zip(new, payoffs.tolist()))
        return np.array([self.table[key] for key in keys])

    def _played(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        if self.noise or self.inner.matches.is_fast:  # Cutting it up would change the luck.
            cuts = [slice(None)]
        else:
            cuts = blocks(pairs.shape[1], 200)
        parts = []
        for cut in cuts:
            parts.append(self.inner.paired(first, second, pairs[:, cut], seed))
            self.progress.add(len(parts[-1]) * self.matches_per_payoff)
        return np.concatenate(parts)


class OwnMeasuring(Measuring):
    def __init__(self, payoffs: OwnZeroSum, sides: int) -> None:
        super().__init__(payoffs, sides)
        self.payoffs = payoffs
        self.matches = payoffs.matches
        self.players = payoffs.matches.players
        #: The matches that each search for a reply may take.
        self.allowance = math.inf
        self.history_size = history_size(self.matches, math.inf)
        #: Gives a side's best reply to a mixture, where the game can be solved for that.
        self.solver: Callable[[int, Mixture], tuple[Genome, float]] | None = None

    def within(self, matches: float) -> Self:
        limited = copy.copy(self)
        limited.zero_sum = Watched(self.payoffs)
        matches = at_least_what_is_cheap(self.matches, matches)
        for_opponents = self.sides * self._cost_of_opponents()
        limited.allowance = max(0, matches - for_opponents) / (REPLIES * self.sides)
        limited.history_size = history_size(self.matches, matches)
        return limited

    def _cost_of_opponents(self) -> int:
        named = len(self.matches.opponents[-1])
        if self.matches.luck:
            return (1 + named) * LEAST_MEASURED
        return (SAMPLE + named) * self.matches.per_pairing

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return {"uniform": self.uniform(side)} | named_opponents(self.matches, side)

    def uniform_is_a_sample(self, side: int) -> bool:
        return True

    def uniform(self, side: int) -> Mixture:
        return _random_sample(self.players, side, self.matches.hashed)

    def nudge(self, genome: Genome, side: int) -> Genome:
        return self.players.nudged(genome, side)

    def value(self) -> tuple[float, float]:
        if self.sides == 2 and not self.payoffs.is_bounded:
            return -math.inf, math.inf
        return super().value()

    def measure_every(self, size: int) -> int:
        return max(5, math.ceil(500 / size**2))

    def measured(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> float:
        if not self.matches.luck:
            return super().measured(side, genome, theirs, seed)
        pairings = math.ceil(self._measured_matches() / self.matches.per_pairing)
        met = theirs.genomes[theirs.spread(pairings, seed)]
        return float(self.zero_sum.payoffs_for(side, np.array([genome]), met, seed).mean())

    def doubt(self) -> float:
        """Two standard errors, at most."""
        if not self.matches.luck:
            return 0.0
        return 2 * self.payoffs.scale / math.sqrt(self._measured_matches())

    def _measured_matches(self) -> float:
        return min(MOST_MEASURED, max(LEAST_MEASURED, self.allowance / 4))

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply | None:
        if self.solver:
            return Reply(*self.solver(side, theirs), exact=True)
        pairings = self.allowance / self.matches.per_pairing
        if self.matches.luck:
            pairings /= 2  # The rest is for the figures that are reported.
        models = theirs if self.sides == 1 else None
        genome = cheap_search(
            self.zero_sum, self.players, side, theirs, models, pairings, effort, seed
        )
        # The winner of a noisy contest looks better than it is, so it is scored on fresh luck.
        payoff = self.measured(side, genome, theirs, seed + 2)
        return Reply(genome, payoff, exact=False, doubt=self.doubt())

    def improved(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> Genome:
        pairings = self.allowance / self.matches.per_pairing / 2
        climbers = int(min(8, pairings / LAST_STEPS / len(theirs.genomes)))
        if type(genome[0]) is Named or not climbers:
            return genome
        starts = np.array([genome] * climbers)
        ends = climb(self.zero_sum, self.nudge, side, theirs, starts, LAST_STEPS, seed)
        return best_of(self.zero_sum, side, theirs, ends, seed + 1).genome


class OwnGeneralSum(GeneralSum):
    def __init__(self, earnings: OwnEarnings) -> None:
        self.earnings = earnings
        self.matches = earnings.matches
        self.sides = max(self.matches.seats) + 1
        self.allowance = math.inf
        self.history_size = history_size(self.matches, math.inf)
        self.progress = Progress()

    @property
    def has_luck(self) -> bool:
        return bool(self.matches.luck)

    def within(self, matches: float) -> Self:
        limited = copy.copy(self)
        limited.progress = Progress()
        matches = at_least_what_is_cheap(self.matches, matches)
        limited.allowance = matches / self.sides
        limited.history_size = history_size(self.matches, matches)
        return limited

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return named_opponents(self.matches, side)

    def table(self, side: int, mine: Array, company: list[Array], seed: int) -> Array:
        earned = self.earnings.table(side, mine, company, seed)
        self.progress.add(earned.size * self.matches.per_pairing)
        return earned

    def score(self, side: int, genome: Genome, opponent: Mixture) -> float:
        company = [opponent.genomes] * self.sides
        if self.sides > 1:  # Its own side's other seats go to copies of it.
            company[side] = np.array([genome])
        return self._earns(side, genome, company, 0)

    def deviation(
        self, side: int, champions: list[Genome], known: Array, seed: int, effort: int
    ) -> Deviation:
        own = champions[side]
        company = [np.array([champion]) for champion in champions]
        earns = self._earns(side, own, company, seed)
        if not effort:
            return Deviation(earns, None, own)
        among_them = Among(self, company)
        alone = Mixture.of([own])
        pairings = self.allowance / self.matches.per_pairing / 2
        players = self.matches.players
        found = cheap_search(among_them, players, side, alone, alone, pairings, effort, seed)
        candidates = np.concatenate([np.array([found]), known])
        reply = best_of(among_them, side, alone, candidates, seed).genome
        gain = self._earns(side, reply, company, seed) - earns
        if gain <= self._doubt(side, own, company):
            return Deviation(earns, 0.0, own)
        return Deviation(earns, gain, reply)

    def _tries(self, side: int, genome: Genome, company: list[Array], seed: int) -> Array:
        repeats = 1
        if self.has_luck:
            repeats = max(LEAST_TRIES, math.ceil(LEAST_MEASURED / self.matches.per_pairing))
        return self.table(side, np.array([genome] * repeats), company, seed + 2)

    def _earns(self, side: int, genome: Genome, company: list[Array], seed: int) -> float:
        return float(self._tries(side, genome, company, seed).mean())

    def _doubt(self, side: int, genome: Genome, company: list[Array]) -> float:
        """Two standard errors of the difference between two of `_earns`."""
        if not self.has_luck:
            return 0.0
        tries = self._tries(side, genome, company, 1)
        return 2 * float(tries.std()) * math.sqrt(2 / tries.size)


class Among:
    """For a search, in which the other seats are always filled by the same company."""

    def __init__(self, general_sum: OwnGeneralSum, company: list[Array]) -> None:
        self.general_sum = general_sum
        self.company = company

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        return self.general_sum.table(side, mine, self.company, seed)[:, 0]


def at_least_what_is_cheap(matches: Matches, allowance: float) -> float:
    return max(allowance, CHEAP) if matches.is_compiled else allowance


def history_size(matches: Matches, allowance: float) -> int:
    affordable = math.isqrt(int(min(allowance, MOST_FOR_HISTORY)) // matches.per_pairing)
    return max(3, min(100, affordable))


def cheap_search(
    payoffs: Expecting,
    players: Players,
    side: int,
    theirs: Mixture,
    models: Mixture | None,
    pairings: float,
    effort: int,
    seed: int,
) -> Genome:
    """Hill climbing with restarts, in about that many pairings at most."""
    pairings = max(0, pairings - len(theirs.genomes))  # For scoring the reply.
    if pairings < 30 * len(theirs.genomes):  # Many tries against a few teach more than the reverse.
        met = max(1, int(pairings / 30))
        theirs = Mixture.of(theirs.genomes[theirs.spread(met, seed)].tolist())
    tries = int(min(pairings / len(theirs.genomes), 16 * effort * 62))
    restarts = max(2, min(16 * effort, tries // 15))
    steps = max(0, tries // restarts - 2)
    starts = starting_points(partial(players.random_genome, side), models, restarts, seed)
    ends = climb(payoffs, players.nudged, side, theirs, starts, steps, seed)
    return best_of(payoffs, side, theirs, ends, seed + 1).genome


def named_opponents(matches: Matches, side: int) -> dict[str, Mixture]:
    return {name: Mixture.of([genome]) for name, genome in matches.opponents[side].items()}


@lru_cache(8)  # `behaviour` is in the key, since what the user's functions read may change.
def _random_sample(players: Players, side: int, behaviour: str) -> Mixture:
    with seeded("uniform", turn=PLAYING):
        return Mixture.of([players.random_genome(side) for _ in range(SAMPLE)])
