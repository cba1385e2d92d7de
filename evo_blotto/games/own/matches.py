"""Every match of a user's game passes `Matches._played`, where it is seeded and checked.

`play` never gets a population's own members. They come here as genomes, from which new players are
made, so that a match is the same in any process and can't change the run.
"""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.individual import Genome
from evo_blotto.core.payoffs import Payoffs, both_seats
from evo_blotto.core.replies import ABOUT_LUCK
from evo_blotto.core.seeds import seeded, states
from evo_blotto.games.own.frozen import Named
from evo_blotto.games.own.play import PLAYING, Play
from evo_blotto.games.own.players import Players
from evo_blotto.numerics.arrays import Array, Lineups, Pairs
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Flipbook

TEST_MATCHES = 40


class Pool(NamedTuple):
    """These genomes may take a seat. Lineups count through the arrays as through one."""

    side: int
    parts: tuple[Array, ...]

    def genomes(self) -> list[Genome]:
        return [genome for part in self.parts for genome in part.tolist()]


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
        self.luck = luck
        #: By name, the user's functions that a run notes, to know its script again.
        self.functions: dict[str, Any] = {}
        #: The user's function that tells a match, if there is one.
        self.show: Callable[..., Any] | None = None
        self.swaps_seats = seats == (0, 0)
        #: The matches in which a player meets given opponents, with a turn in each of its seats.
        self.per_pairing = max(1, luck) * max(map(seats.count, seats))
        #: `behaviour` as the script found it.
        self.hashed = ""
        #: Whether its random genomes are the same each time, which `behaviour` needs.
        self.is_repeatable = True
        #: For each side, by name, the fixed opponents that the user gave.
        self.opponents: list[dict[str, Genome]] = [{} for _ in range(max(seats) + 1)]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"functions": {}, "show": None}  # A task needs none of them.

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
        if self.play is None or not self.is_repeatable:
            return ""
        self.hashed = self._hash_of_test_matches()
        if self._hash_of_test_matches() != self.hashed:
            raise InputError(f"play or repair gave two results for the same match. {ABOUT_LUCK}")
        return self.hashed

    def _hash_of_test_matches(self) -> str:
        results, _ = self.test_matches()
        if self.play and self.play.stakes:
            results = np.clip(results / self.play.stakes, -1, 1)
        payoffs = [round(payoff, 9) for payoff in results.ravel().tolist()]
        return hashlib.sha256(repr(payoffs).encode()).hexdigest()[:12]

    def test_matches(self, count: int = TEST_MATCHES) -> tuple[Array, bool]:
        """Return the results of matches between random genomes, and whether luck played a part."""
        with seeded("test", turn=PLAYING):
            drawn = [list(map(self.players.random_genome, self.seats)) for _ in range(count)]
            by_seat = zip(self.seats, zip(*drawn))
            pools = [Pool(side, (np.array(genomes, object),)) for side, genomes in by_seat]
            lineups = np.tile(np.arange(count), (len(self.seats), 1))
            with self._watching_luck(0) as luck:
                results = self._one_by_one(pools, lineups)
        return results, any(luck)

    def results(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        """Return what `play` returns in a game of two, by pair, repeat and seating."""
        seatings = [pairs]
        pools = [Pool(0, (first,)), Pool(self.seats[1], (second,))]
        if self.swaps_seats:
            pools = [Pool(0, (first,) if second is first else (first, second))] * 2
            pairs = pairs + np.array([[0], [0 if second is first else len(first)]])
            seatings = [pairs, pairs[::-1]]
        repeats = max(1, self.luck)
        lineups = np.stack(seatings * repeats, axis=2).reshape(2, -1)
        results = self._played(pools, lineups, seed)
        return results.reshape(-1, repeats, len(seatings), *results.shape[1:])

    def seated(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """Return what `play` returns for each lineup, with the players in just these seats."""
        shared: dict[tuple[int, int], Pool] = {}
        pools = []
        for side, group in zip(self.seats, groups):
            pools.append(shared.setdefault((side, id(group)), Pool(side, (group,))))
        return self._played(pools, lineups, seed)

    def shown(self, genomes: list[Genome], seed: int) -> Flipbook:
        """Return what `show` makes of the match that `seated` plays with these genomes and seed."""
        from evo_blotto.games.own.show import flipbook  # It loads Pillow.

        assert self.show
        players = [self._players([genome], side)[0] for genome, side in zip(genomes, self.seats)]
        with seeded(seed, turn=PLAYING), self._watching_luck(seed):
            return flipbook(self.show, players)

    def _played(self, pools: list[Pool], lineups: Lineups, seed: int) -> Array:
        if self.play is None:
            raise InputError(
                "this run's game is in its script, which a run folder doesn't hold. "
                "Run the script again, or in Python give its toolbox to load, resume or play"
            )
        groups: list[Any] = _for_each(pools, self._numbers) if self.play.is_fast else [None]
        are_arrays = all(group is not None for group in groups)
        results = None
        if are_arrays and self.play.is_compiled:  # It needs no lock, so threads can share it.
            results, has_luck = self._compiled(groups, lineups, seed)
        if results is None:
            reseeding = seeded(seed, turn=PLAYING) if self.luck else nullcontext()
            with PLAYING, reseeding, self._watching_luck(seed) as luck:
                if are_arrays and self.play.is_batched:
                    results = self.play.batch(groups, lineups)
                if results is None:
                    results = self._one_by_one(pools, lineups)
            has_luck = any(luck)
        if has_luck and not self.luck:
            raise InputError(
                "play draws random numbers, so set luck to the matches that a pairing gets"
            )
        return results

    def _compiled(
        self, groups: list[Array], lineups: Lineups, seed: int
    ) -> tuple[Array | None, bool]:
        assert self.play
        distinct = list({id(group): group for group in groups}.values())
        before = list(map(_checksum, distinct))
        results, has_luck = self.play.compiled(groups, lineups, seed)
        is_untouched = list(map(_checksum, distinct)) == before
        return results if is_untouched else None, has_luck

    @contextmanager
    def _watching_luck(self, seed: int) -> Iterator[list[bool]]:
        """Yield a list that gets, for each kind of generator, whether it was drawn from."""
        assert self.play
        luck: list[bool] = []
        if self.play.is_compiled:
            from evo_blotto.numerics.compiled_random import next_draws, seed_compiled_code

            untouched = seed_compiled_code(seed % 2**32)
        before = states()
        yield luck
        luck.append(states() != before)
        if self.play.is_compiled:
            luck.append(next_draws() != untouched)

    def _numbers(self, pool: Pool) -> Array | None:
        parts = [self.players.numbers(part, pool.side) for part in pool.parts]
        arrays = [part for part in parts if part is not None]
        if len(arrays) < len(parts) or len({each.shape[1:] for each in arrays}) > 1:
            return None
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def _one_by_one(self, pools: list[Pool], lineups: Lineups) -> Array:
        assert self.play
        groups = _for_each(pools, lambda pool: self._players(pool.genomes(), pool.side))
        by_seat = [[group[row] for row in rows] for group, rows in zip(groups, lineups.tolist())]
        if self.players.are_copied:
            return self.play.each([list(map(_copied, seat)) for seat in by_seat])
        results = self.play.each(by_seat)
        distinct = {id(pool): (pool, group) for pool, group in zip(pools, groups)}
        for pool, group in distinct.values():
            if not self._are_unchanged(group, pool.genomes(), pool.side):
                raise self._blame_a_change(pools, lineups)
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

    def _blame_a_change(self, pools: list[Pool], lineups: Lineups) -> InputError:
        """Play again with a check after every match, to name the one that changed a genome."""
        assert self.play
        by_seat = [pool.genomes() for pool in pools]
        for lineup in lineups.T.tolist():
            genomes = [[seat[row]] for seat, row in zip(by_seat, lineup)]
            players = list(map(self._players, genomes, self.seats))
            self.play.each(players)
            if not all(map(self._are_unchanged, players, genomes, self.seats)):
                break
        as_they_were = [seat[0] for seat in map(self._players, genomes, self.seats)]
        fault = "must leave its arguments as they are, and changed one"
        return self.play.error(fault, as_they_were)


def _for_each(pools: list[Pool], make: Any) -> list[Any]:
    """Return what `make` gives for each seat's pool. Seats that share a pool share that too."""
    distinct = {id(pool): pool for pool in pools}
    made = {key: make(pool) for key, pool in distinct.items()}
    return [made[id(pool)] for pool in pools]


def _copied(player: Any) -> Any:
    return player if callable(player) else player.copy()


def _checksum(numbers: Array) -> tuple[bytes, bytes]:
    """Return the sums of its bits by row and by column. A copy to compare would cost far more."""
    bits = numbers.reshape(len(numbers), -1).view(f"u{min(8, numbers.itemsize)}")
    return bits.sum(axis=0).tobytes(), bits.sum(axis=1).tobytes()


class OwnPayoffs(Payoffs):
    """In a zero-sum game `play` returns what the first wins, and in any other what each earns.

    Payoffs are shares of the `stakes`, and without those keep the user's own scale. They have the
    sign of their side's `weights`, so more is better for everyone.
    """

    def __init__(
        self,
        matches: Matches,
        stakes: float | None,
        weights: Sequence[tuple[float, ...]] = ((1,), (1,)),
        is_zero_sum: bool = True,
        scale: float = 1,
    ) -> None:
        # It leaves the game out, which would travel with every task.
        self.matches = matches
        self.seats = matches.seats
        self.stakes = stakes
        self.weights = weights
        self.is_zero_sum = is_zero_sum
        self.is_bounded = stakes is not None
        self.scale = scale
        self.matches_per_payoff = matches.per_pairing
        self.repeats = max(1, matches.luck)
        if matches.luck:
            self.noise = scale * min(0.99, 3 / math.sqrt(self.matches_per_payoff))
        self.block = 256 if matches.is_fast else 16
        self.needs_no_tasks = not matches.luck and not (matches.play and matches.play.is_batched)

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        return self.signed(self.matches.seated(groups, lineups, seed))

    def paired(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        if len(groups) > 2:
            earned = self.outcomes(groups, lineups.repeat(self.repeats, axis=1), seed)
            return first_objective(earned).reshape(-1, self.repeats, len(groups)).mean(axis=1)
        if not self.is_zero_sum:
            earned, _ = self.rewards(groups[0], groups[1], lineups, seed)
            return first_objective(earned)
        results = self.matches.results(groups[0], groups[1], lineups, seed)
        if self.stakes is not None:
            results = np.clip(results / self.stakes, -1, 1)
        leads = results[:, :, 0]
        if self.matches.swaps_seats:
            leads = leads - results[:, :, 1]
        total = np.zeros(len(leads))
        for repeat in leads.T:
            total += repeat
        return self.signed(total / self.matches_per_payoff)

    def rewards(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        if self.is_zero_sum:
            return super().rewards(first, second, pairs, seed)
        results = self.matches.results(first, second, pairs, seed).mean(axis=1)
        earned = results[:, 0]
        if self.matches.swaps_seats:
            from_the_other_seat = results[:, 1, ::-1]
            earned = (earned + from_the_other_seat) / 2
        return self.signed(earned), len(earned) * self.matches_per_payoff

    def signed(self, results: Array) -> Array:
        """Return what `play` gave by seat, with the sign turned wherever a side minimises."""
        if self.is_zero_sum:
            # Adding or subtracting from 0 turns -0 into 0.
            return both_seats(0.0 - results if self.weights[0][0] < 0 else results + 0.0)
        if results.ndim == 1:  # They cooperate, and each earns the one number.
            results = results[:, None].repeat(len(self.seats), axis=1)
        objectives = results.shape[2] if results.ndim == 3 else 1
        signs = np.ones((len(self.seats), objectives))
        for seat, side in enumerate(self.seats):
            weights = self.weights[side][:objectives]
            signs[seat, : len(weights)] = np.sign(weights)
        return results * signs.reshape(results.shape[1:]) + 0.0


def first_objective(earned: Array) -> Array:
    return earned[:, :, 0] if earned.ndim == 3 else earned


def map_for(matches: Matches) -> Callable[..., Any]:
    """Compiled code runs on threads. Anything else holds the GIL, and needs processes."""
    return parallel.spread if matches.is_compiled else parallel.spread_python
