"""Replies in a user's game. Its matches may be slow, so the search keeps within an allowance."""

import copy
import math
import sys
import time
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs, both_seats
from evo_blotto.core.replies import (
    LEAST_MEASURED,
    Replies,
    Reply,
    Score,
    against,
    best_of,
    climb,
    starting_points,
)
from evo_blotto.core.seeds import seeded
from evo_blotto.games.own.frozen import Named
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.payoffs import OwnPayoffs
from evo_blotto.games.own.play import PLAYING
from evo_blotto.games.own.players import Players
from evo_blotto.numerics.arrays import Array, Lineups, blocks

#: The genomes in the fixed opponent "uniform", where there are more to choose from.
SAMPLE = 100
#: The most matches behind a figure where there is luck.
MOST_MEASURED = 10_000
#: A measurement seeks replies to the champion, to the population and perhaps to a mixture.
REPLIES = 3
#: A compiled game may always spend this many matches on a measurement.
CHEAP = 20_000
MOST_FOR_HISTORY = 500_000
#: A search with fewer tries would too often report 0 for a strategy that is easily beaten.
LEAST_TRIES = 100
#: The steps uphill from a good reply that the run already holds.
LAST_STEPS = 12
#: The seconds between two lines of progress.
QUIET = 3


class Progress:
    """It says on standard error that the measures are at work, once they take a while."""

    def __init__(self) -> None:
        self.matches = 0
        self.due = time.monotonic() + QUIET

    def add(self, matches: int) -> None:
        self.matches += matches
        if time.monotonic() > self.due:
            print(f"measuring: {self.matches:,} matches so far", file=sys.stderr, flush=True)
            self.due = time.monotonic() + QUIET


class Watched(Payoffs):
    """These are the game's payoffs with progress shown. With a `cache`, no pair plays twice."""

    def __init__(self, inner: OwnPayoffs, cache: dict[Any, Any] | None = None) -> None:
        vars(self).update(vars(inner))
        self.inner = inner
        self.cache = cache
        self.progress = Progress()

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        self.progress.add(lineups.shape[1])
        return self.inner.outcomes(groups, lineups, seed)

    def paired(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        if self.cache is None:
            return self._played(groups, lineups, seed)
        ours, theirs = (list(map(tuple, group.tolist())) for group in groups)
        keys = [(ours[row], theirs[column]) for row, column in lineups.T.tolist()]
        new = {key: place for place, key in enumerate(keys) if key not in self.cache}
        if new:
            payoffs = self._played(groups, lineups[:, list(new.values())], seed)
            self.cache.update(zip(new, payoffs[:, 0].tolist()))
        return both_seats(np.array([self.cache[key] for key in keys]))

    def _played(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        if self.noise or self.inner.matches.is_fast:  # Cutting it up would change the luck.
            cuts = [slice(None)]
        else:
            cuts = blocks(lineups.shape[1], 200)
        parts = []
        for cut in cuts:
            parts.append(self.inner.paired(groups, lineups[:, cut], seed))
            self.progress.add(len(parts[-1]) * self.matches_per_payoff)
        return np.concatenate(parts)


class OwnReplies(Replies):
    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self.matches: Matches = game.script
        self.players = self.matches.players
        #: The matches that each search for a reply may take.
        self.allowance = math.inf
        self.history_size = self._history_size(math.inf)

    def within(self, matches: float) -> Self:
        limited = copy.copy(self)
        limited.payoffs = Watched(self.game.payoffs)
        if self.matches.is_compiled:
            matches = max(matches, CHEAP)
        limited.allowance = matches / self.sides
        if self.payoffs.is_zero_sum:
            limited.allowance = max(0, limited.allowance - self._cost_of_opponents()) / REPLIES
        limited.history_size = self._history_size(matches)
        return limited

    def can_search(self) -> bool:
        return self.allowance >= LEAST_TRIES * self.matches.per_pairing

    def _history_size(self, allowance: float) -> int:
        affordable = math.isqrt(int(min(allowance, MOST_FOR_HISTORY)) // self.matches.per_pairing)
        return max(3, min(100, affordable))

    def _cost_of_opponents(self) -> int:
        named = len(self.matches.opponents[-1])
        if self.matches.luck:
            return (1 + named) * LEAST_MEASURED
        return (SAMPLE + named) * self.matches.per_pairing

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        named = {name: Mixture.of([each]) for name, each in self.matches.opponents[side].items()}
        return {"uniform": self.uniform(side)} | named if self.payoffs.is_zero_sum else named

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
        return max(5, math.ceil(500 / size**2)) if self.payoffs.is_zero_sum else 5

    def measured(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> float:
        if not self.matches.luck or not self.payoffs.is_zero_sum:
            return super().measured(side, genome, theirs, seed)
        pairings = math.ceil(self._measured_matches() / self.matches.per_pairing)
        met = theirs.genomes[theirs.spread(pairings, seed)]
        return float(self.table(side, np.array([genome]), [met], seed).mean())

    def margin_of_error(self) -> float:
        """It is two standard errors, at most."""
        if not self.matches.luck:
            return 0.0
        return 2 * self.payoffs.scale / math.sqrt(self._measured_matches())

    def _measured_matches(self) -> float:
        return min(MOST_MEASURED, max(LEAST_MEASURED, self.allowance / 4))

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        pairings = self.allowance / self.matches.per_pairing
        if self.matches.luck:
            pairings /= 2  # The rest is for the figures that are reported.
        pairings = max(0, pairings - len(theirs.genomes))  # The reply has yet to be scored.
        met = theirs
        if pairings < 30 * len(
            met.genomes
        ):  # Many tries against a few teach more than the reverse.
            drawn = theirs.spread(max(1, int(pairings / 30)), seed)
            met = Mixture.of(theirs.genomes[drawn].tolist())
        score = against(self.payoffs, side, met)
        models = theirs if self.sides == 1 else None
        genome = self._climbed(score, side, models, pairings / len(met.genomes), effort, seed)
        # The winner of a noisy contest looks better than it is, so it is scored on fresh luck.
        payoff = self.measured(side, genome, theirs, seed + 2)
        return Reply(genome, payoff, False, self.margin_of_error())

    def candidates(self, score: Score, side: int, own: Genome, seed: int, effort: int) -> Array:
        tries = max(0, self.allowance / self.matches.per_pairing / 2 - 1)
        return np.array([self._climbed(score, side, Mixture.of([own]), tries, effort, seed)])

    def _climbed(
        self, score: Score, side: int, models: Mixture | None, tries: float, effort: int, seed: int
    ) -> Genome:
        """Hill-climb with restarts, and score about that many genomes at most."""
        tries = int(min(tries, 16 * effort * 62))
        restarts = max(2, min(16 * effort, tries // 15))
        steps = max(0, tries // restarts - 2)
        starts = starting_points(partial(self.players.random_genome, side), models, restarts, seed)
        ends = climb(score, partial(self.nudge, side=side), starts, steps, seed)
        return best_of(score, ends, seed + 1).genome

    def improved(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> Genome:
        pairings = self.allowance / self.matches.per_pairing / 2
        climbers = int(min(8, pairings / LAST_STEPS / len(theirs.genomes)))
        if type(genome[0]) is Named or not climbers:
            return genome
        score = against(self.payoffs, side, theirs)
        starts = np.array([genome] * climbers)
        ends = climb(score, partial(self.nudge, side=side), starts, LAST_STEPS, seed)
        return best_of(score, ends, seed + 1).genome


@lru_cache(8)  # `behaviour` is in the key, since what the user's functions read may change.
def _random_sample(players: Players, side: int, behaviour: str) -> Mixture:
    with seeded("uniform", turn=PLAYING):
        return Mixture.of([players.random_genome(side) for _ in range(SAMPLE)])
