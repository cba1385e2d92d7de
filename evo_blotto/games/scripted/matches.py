"""Playing a user's game: seeded, checked, and with one population from both seats."""

import copy
import hashlib
import threading
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.seeds import seeded, states
from evo_blotto.games.scripted.play import Play
from evo_blotto.games.scripted.players import Players
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.settings import InputError

# Not the run's own lock, which a `map` on threads would wait for in vain.
PLAYING = threading.RLock()
TEST_MATCHES = 40


class ScriptedMatches:
    """It is the game's `Script`, and all of the game that travels with a task."""

    data_files = None

    def __init__(
        self, play: Play | None, players: Players, sides: int, luck: int, functions: dict[str, Any]
    ) -> None:
        """`play` is None in a run that was loaded without its script."""
        self.play = play
        self.players = players
        self.luck = luck
        self.functions = functions
        self.swaps_seats = sides == 1
        self.per_pairing = max(1, luck) * (2 if self.swaps_seats else 1)
        #: `behaviour` as the script found it.
        self.hashed = ""
        #: For each side, by name, the fixed opponents that the user gave.
        self.opponents: list[dict[str, Genome]] = [{} for _ in range(sides)]

    @property
    def can_play(self) -> bool:
        return self.play is not None

    @property
    def is_fast(self) -> bool:
        return self.play is not None and self.play.is_fast

    def behaviour(self) -> str:
        if self.play is None:
            return ""
        self.hashed = self._hash_of_test_matches()
        if self._hash_of_test_matches() != self.hashed:
            raise InputError(
                "play or repair gave two results for the same match. For luck, draw from the "
                "global random or numpy.random and not from a generator of your own, and set luck"
            )
        return self.hashed

    def _hash_of_test_matches(self) -> str:
        results, _ = self.test_matches()
        if self.play and self.play.stakes:
            results = np.clip(results / self.play.stakes, -1, 1)
        payoffs = [round(payoff, 9) for payoff in results.ravel().tolist()]
        return hashlib.sha256(repr(payoffs).encode()).hexdigest()[:12]

    def test_matches(self, count: int = TEST_MATCHES) -> tuple[Array, bool]:
        """The results of some matches between random genomes, and whether luck played a part."""
        assert self.play
        with seeded("test", turn=PLAYING):
            draw = self.players.random_genome
            drawn = [(draw(0), draw(-1)) for _ in range(count)]
            first = np.array([ours for ours, _ in drawn], object)
            second = np.array([theirs for _, theirs in drawn], object)
            matches = np.tile(np.arange(count), (2, 1))
            before = states()
            results = self._one_by_one(first, second, matches, 0)
            has_luck = states() != before
            if self.play.is_compiled:  # Its generators can't be watched.
                has_luck = not np.array_equal(results, self._one_by_one(first, second, matches, 1))
        return results, has_luck

    def results(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        """What `play` returns, by pair, repeat and seat."""
        seats = [pairs]
        if self.swaps_seats:
            pairs = pairs + np.array([[0], [len(first)]])
            seats = [pairs, pairs[::-1]]
            first = second = _stacked(first, second)
        repeats = max(1, self.luck)
        matches = np.stack(seats * repeats, axis=2).reshape(2, -1)

        results = self.seated(first, second, matches, seed)
        return results.reshape(-1, repeats, len(seats), *results.shape[1:])

    def seated(self, first: Array, second: Array, matches: Pairs, seed: int) -> Array:
        """What `play` returns for each match, with the players in just these seats."""
        self._check_script()
        results = self._all_at_once(first, second, matches, seed) if self.is_fast else None
        if results is None:
            with seeded(seed, turn=PLAYING):
                before = states()
                results = self._one_by_one(first, second, matches, seed)
                self._check_luck(before)
        return results

    def _all_at_once(self, first: Array, second: Array, matches: Pairs, seed: int) -> Array | None:
        assert self.play
        firsts = self.players.numbers(first, 0)
        seconds = firsts if second is first else self.players.numbers(second, -1)
        if firsts is None or seconds is None:
            return None
        if self.play.is_compiled:  # It needs no lock, so threads can share the work.
            return self.play.many(firsts, seconds, matches, seed)
        with seeded(seed, turn=PLAYING):
            before = states()
            results = self.play.many(firsts, seconds, matches, seed)
            self._check_luck(before)
        return results

    def _one_by_one(self, first: Array, second: Array, matches: Pairs, seed: int) -> Array:
        assert self.play
        if self.play.is_compiled:
            from evo_blotto.games.scripted.kernel import seed_compiled_code

            seed_compiled_code(seed % 2**32)
        firsts = self._players(first, 0)
        seconds = firsts if second is first else self._players(second, -1)
        play = self.play.one
        listed = matches.T.tolist()
        if self.players.are_copied:
            results = [play(copy.copy(firsts[i]), copy.copy(seconds[j])) for i, j in listed]
            return np.array(results, float)

        results = [play(firsts[i], seconds[j]) for i, j in listed]
        are_unchanged = self._are_unchanged(firsts, first, 0)
        if not are_unchanged or not (second is first or self._are_unchanged(seconds, second, -1)):
            self._blame_a_change(first, second, listed)
        return np.array(results, float)

    def _players(self, genomes: Array, side: int) -> list[Any]:
        assert self.play
        players = []
        for genome in genomes.tolist():
            if genome[0] in self.players.by_name:
                players.append(self.players.by_name[genome[0]])
                continue
            player = self.players.player(genome, side)
            players.append(np.array(player) if self.play.takes_arrays else player)
        return players

    def _are_unchanged(self, players: list[Any], genomes: Array, side: int) -> bool:
        return all(
            genome[0] in self.players.by_name or self.players.is_unchanged(player, genome, side)
            for player, genome in zip(players, genomes.tolist())
        )

    def _blame_a_change(self, first: Array, second: Array, matches: list[list[int]]) -> None:
        """Play again with a check after every match, to name the one that changed a genome."""
        assert self.play
        for i, j in matches:
            ours = self._players(first[[i]], 0)
            theirs = self._players(second[[j]], -1)
            self.play.one(ours[0], theirs[0])
            kept_first = self._are_unchanged(ours, first[[i]], 0)
            if not kept_first or not self._are_unchanged(theirs, second[[j]], -1):
                break
        fault = "must leave its arguments as they are, and changed one"
        raise self.play.error(fault, *self._players(first[[i]], 0), *self._players(second[[j]], -1))

    def _check_luck(self, before: object) -> None:
        if not self.luck and states() != before:
            raise InputError(
                "play draws random numbers, so set luck to the matches that a pairing gets"
            )

    def _check_script(self) -> None:
        if self.play is None:
            raise InputError(
                "this run's game is in its script, which a run folder doesn't hold. "
                "Run the script again, or in Python give its toolbox to load, resume or play"
            )


def _stacked(first: Array, second: Array) -> Array:
    """Both groups' genomes. An opponent that goes by its name has another length than the rest."""
    if first.shape[1] == second.shape[1] and (first.dtype.kind == "U") == (
        second.dtype.kind == "U"
    ):
        return np.concatenate([first, second])
    both = np.full((len(first) + len(second), max(first.shape[1], second.shape[1])), 0, object)
    both[: len(first), : first.shape[1]] = first
    both[len(first) :, : second.shape[1]] = second
    return both
