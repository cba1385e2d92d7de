"""This module seats a user's players, and plays their matches under a seed.

`play` never gets a population's own members. They come here as genomes, from which new players are
made, so that a match is the same in any process and can't change the run.
"""

import copy
import hashlib
import math
import uuid
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core import budget
from evo_blotto.core.batch import Batch, Pool
from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.replies import ABOUT_LUCK
from evo_blotto.core.seeds import seeded, watching_luck
from evo_blotto.core.simulation import MatchFailed
from evo_blotto.core.simulator import Simulator
from evo_blotto.games.own.frozen import Named
from evo_blotto.games.own.play import PLAYING, Play
from evo_blotto.games.own.players import Players
from evo_blotto.numerics.arrays import Array, Lineups, Pairs
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Flipbook

TEST_MATCHES = 40
#: A batch of matches that have no luck and don't fail is cut into about this many tasks.
TASKS = 32
TWO_RESULTS = f"play or repair gave two results for the same match. {ABOUT_LUCK}"


class Matches:
    """It is the game's `Script`, and all of the game that travels with a task."""

    data_files = None

    def __init__(
        self, play: Play | None, players: Players, seats: tuple[int, ...], luck: int = 0
    ) -> None:
        """`play` is None in a run that was loaded without its script."""
        self.play = play
        self.players = players
        self.seats = seats
        self.given_luck = luck
        self.simulator = Simulator()
        #: By name, the user's functions that a run notes, to know its script again.
        self.functions: dict[str, Any] = {}
        #: The user's function that tells a match, if there is one.
        self.show: Callable[..., Any] | None = None
        self.swaps_seats = seats == (0, 0)
        #: `behaviour` as the script found it.
        self.hashed = ""
        #: Whether its random genomes are the same each time, which `behaviour` needs.
        self.has_fixed_tests = True
        #: Where the form of `play`'s results is only assumed, it makes a toolbox for the real one.
        self.refit: Callable[[Array], Any] | None = None
        #: For each side, by name, the fixed opponents that the user gave.
        self.opponents: list[dict[str, Mixture]] = [{} for _ in range(max(seats) + 1)]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"functions": {}, "show": None, "refit": None}  # A task needs none.

    def portable(self) -> "Matches":
        portable = copy.copy(self)
        portable.players = self.players.without_operators()
        portable.simulator = Simulator(self.simulator.simulation)
        return portable

    @property
    def luck(self) -> int:
        return self.given_luck or int(self.simulator.simulation.has_luck)

    @property
    def per_pairing(self) -> int:
        """A player meets given opponents in so many matches, with a turn in each of its seats."""
        return max(1, self.luck) * max(map(self.seats.count, self.seats))

    @property
    def may_skip(self) -> bool:
        return self.simulator.simulation.skips

    @property
    def can_play(self) -> bool:
        return self.play is not None

    @property
    def is_fast(self) -> bool:
        return self.play is not None and self.play.is_fast

    @property
    def is_compiled(self) -> bool:
        return self.play is not None and self.play.is_fast and self.play.is_compiled

    def behaviour(self) -> str:
        if self.play is None or not self.has_fixed_tests:
            return ""
        if not self.simulator.simulation.plays_tests:
            self.hashed = uuid.uuid4().hex  # Nothing that was worked out before may be used again.
            return ""
        self.hashed = self.hash_of_test_matches()
        if self.hash_of_test_matches() != self.hashed:
            raise InputError(TWO_RESULTS)
        return self.hashed

    def hash_of_test_matches(self) -> str:
        results, _ = self.test_matches()
        if self.play and self.play.stakes:
            results = np.clip(results / self.play.stakes, -1, 1)
        payoffs = [round(payoff, 9) for payoff in results.ravel().tolist()]
        return hashlib.sha256(repr(payoffs).encode()).hexdigest()[:12]

    def test_matches(self, count: int = TEST_MATCHES) -> tuple[Array, bool]:
        """Return the results of matches between random genomes, and whether luck played a part."""
        with seeded("test", turn=PLAYING):
            batch = self.at_random(count)
            with watching_luck(0) as luck:
                results = self._one_by_one(batch)
        return results, any(luck)

    def at_random(self, count: int) -> Batch:
        drawn = [list(map(self.players.random_genome, self.seats)) for _ in range(count)]
        by_seat = zip(self.seats, zip(*drawn))
        pools = [Pool(side, (np.array(genomes, object),)) for side, genomes in by_seat]
        return Batch(pools, np.tile(np.arange(count), (len(self.seats), 1)), 0)

    def check_repeatable(self) -> None:
        simulation = self.simulator.simulation
        count = int(min(TEST_MATCHES, budget.left() / 2) // 4)
        is_claimed = simulation.repeatable and not simulation.cache
        if self.play is None or simulation.plays_tests or not is_claimed or not count:
            return
        with seeded("test", turn=PLAYING):
            batch = self.at_random(count)
        with suppress(budget.Unaffordable):
            if (np.abs(self.played(batch) - self.played(batch)) > 1e-9).any():
                raise InputError(TWO_RESULTS)

    def in_every_seating(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Batch:
        """Return the matches of these pairs in a game of two, by pair, repeat and seating."""
        seatings = [pairs]
        pools = [Pool(0, (first,)), Pool(self.seats[1], (second,))]
        if self.swaps_seats:
            pools = [Pool(0, (first,) if second is first else (first, second))] * 2
            pairs = pairs + np.array([[0], [0 if second is first else len(first)]])
            seatings = [pairs, pairs[::-1]]
        return Batch(pools, np.stack(seatings * max(1, self.luck), axis=2).reshape(2, -1), seed)

    def seated(self, groups: list[Array], lineups: Lineups, seed: int) -> Batch:
        """Return a match for each lineup, with the players in just these seats."""
        shared: dict[tuple[int, int], Pool] = {}
        pools = []
        for side, group in zip(self.seats, groups):
            pools.append(shared.setdefault((side, id(group)), Pool(side, (group,))))
        return Batch(pools, lineups, seed)

    def shown(self, genomes: list[Genome], seed: int) -> Flipbook:
        """Return what `show` makes of the match that is played with these genomes and seed."""
        from evo_blotto.games.own.show import flipbook  # It loads Pillow.

        assert self.show
        players = [self._players([genome], side)[0] for genome, side in zip(genomes, self.seats)]
        with seeded(seed, turn=PLAYING), watching_luck(seed):
            return flipbook(self.show, players)

    def played(self, batch: Batch) -> Array:
        """Return what `play` gives for each match."""
        if self.play is None:
            raise InputError(
                "this run's game is in its script, which a run folder doesn't hold. "
                "Run the script again, or in Python give its toolbox to load, resume or play"
            )
        if self.simulator.simulation.cache and self.given_luck:
            raise InputError("cache=True needs a game without luck, and this one has luck")
        results = self.simulator.results(self, batch)
        if self.simulator.drew_luck and self.simulator.simulation.cache:
            raise InputError("cache=True needs a game without luck, and play draws random numbers")
        if self.simulator.drew_luck and not self.luck:
            self.simulator.drew_luck = False
            raise InputError(
                "play draws random numbers, so set luck to the matches that a pairing gets"
            )
        return results

    def matches_in_a_task(self, matches: int) -> int:
        assert self.play
        simulation = self.simulator.simulation
        if self.play.is_batched or (self.play.is_fast and not simulation.timeout):
            return self.play.size or matches
        return 1 if self.luck or simulation.expects_failures else math.ceil(matches / TASKS)

    def stacked(self, results: list[Array | None]) -> Array:
        assert self.play
        return self.play.stacked(results)

    def failure(self, fault: str, batch: Batch) -> MatchFailed:
        assert self.play
        first = batch.part([0], 0)
        players = [self._players(pool.genomes(), pool.side)[0] for pool in first.pools]
        return self.play.error(fault, players)

    def played_here(self, batch: Batch) -> tuple[Array, bool]:
        assert self.play
        groups: list[Any] = batch.by_seat(self._numbers) if self.play.is_fast else [None]
        are_arrays = all(group is not None for group in groups)
        if are_arrays and self.play.is_compiled and self.play.shape is not None:
            results, has_luck = self._compiled(groups, batch)  # It needs no lock.
            if results is not None:
                return results, has_luck
        results = None
        reseeding = seeded(batch.seed, turn=PLAYING) if self.luck else nullcontext()
        with PLAYING, reseeding, watching_luck(batch.seed) as luck:
            if are_arrays and self.play.is_batched:
                results = self.play.batch(groups, batch.lineups)
            if results is None:
                results = self._one_by_one(batch)
        return results, any(luck)

    def _compiled(self, groups: list[Array], batch: Batch) -> tuple[Array | None, bool]:
        assert self.play
        distinct = list({id(group): group for group in groups}.values())
        before = list(map(_checksum, distinct))
        results, has_luck = self.play.compiled(groups, batch.lineups, batch.seed)
        is_untouched = list(map(_checksum, distinct)) == before
        return results if is_untouched else None, has_luck

    def _numbers(self, pool: Pool) -> Array | None:
        parts = [self.players.numbers(part, pool.side) for part in pool.parts]
        arrays = [part for part in parts if part is not None]
        if len(arrays) < len(parts) or len({each.shape[1:] for each in arrays}) > 1:
            return None
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def _one_by_one(self, batch: Batch) -> Array:
        assert self.play
        groups = batch.by_seat(lambda pool: self._players(pool.genomes(), pool.side))
        lineups = batch.lineups.tolist()
        by_seat = [[group[row] for row in rows] for group, rows in zip(groups, lineups)]
        if self.players.are_copied:
            return self.play.each([list(map(_copied, seat)) for seat in by_seat])
        results = self.play.each(by_seat)
        distinct = {id(pool): (pool, group) for pool, group in zip(batch.pools, groups)}
        for pool, group in distinct.values():
            if not self._are_unchanged(group, pool.genomes(), pool.side):
                raise self._blame_a_change(batch)
        return results

    def _players(self, genomes: list[Genome], side: int) -> list[Any]:
        assert self.play
        players = []
        for genome in genomes:
            if type(genome[0]) is Named:
                players.append(self.players.by_name[genome[0]])
            elif self.play.is_compiled:
                players.append(np.array(self.players.player(genome, side)))
            else:
                players.append(self.players.player(genome, side))
        return players

    def _are_unchanged(self, players: list[Any], genomes: list[Genome], side: int) -> bool:
        return all(
            type(genome[0]) is Named or self.players.is_unchanged(player, genome, side)
            for player, genome in zip(players, genomes)
        )

    def _blame_a_change(self, batch: Batch) -> InputError:
        """Play again with a check after every match, to name the one that changed a genome."""
        assert self.play
        by_seat = [pool.genomes() for pool in batch.pools]
        for lineup in batch.lineups.T.tolist():
            genomes = [[seat[row]] for seat, row in zip(by_seat, lineup)]
            players = list(map(self._players, genomes, self.seats))
            self.play.each(players)
            if not all(map(self._are_unchanged, players, genomes, self.seats)):
                break
        as_they_were = [seat[0] for seat in map(self._players, genomes, self.seats)]
        fault = "must leave its arguments as they are, and changed one"
        return InputError(*self.play.error(fault, as_they_were).args)  # No retry would help.


def _copied(player: Any) -> Any:
    return player if callable(player) else player.copy()


def _checksum(numbers: Array) -> tuple[bytes, bytes]:
    """Return the sums of its bits by row and by column. A copy to compare would cost far more."""
    bits = numbers.reshape(len(numbers), -1).view(f"u{min(8, numbers.itemsize)}")
    return bits.sum(axis=0).tobytes(), bits.sum(axis=1).tobytes()


def map_for(matches: Matches) -> Callable[..., Any]:
    """Compiled code runs on threads. Anything else holds the GIL, and needs processes."""
    return parallel.spread if matches.is_compiled else parallel.spread_python
