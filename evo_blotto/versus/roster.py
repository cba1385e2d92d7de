"""The players of a tournament, and the round robin in which each meets every other."""

import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.game import Game
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Player, PlayerError
from evo_blotto.core.referee import BATCH, Batch, Referee
from evo_blotto.numerics.arrays import Array, every_pair
from evo_blotto.ratings.crosstable import Pairing, Results
from evo_blotto.settings import InputError
from evo_blotto.versus.plan import MOST_MATCHES

#: The most pairs of genomes that are all played, to have two mixtures' result exactly.
MOST_LISTED = 2_000_000
MOST_LISTED_IN_PYTHON = 100_000
#: Where a pair has too many draws from its mixtures to list them, a sample is this much smaller.
SAMPLE_OF_LISTED = 20
#: It is told how many steps are done, of how many, and what they are in words.
Watch = Callable[[int, int, str], None]
Pair = tuple[int, int]


@dataclass
class Roster:
    """It holds a tournament's players as they were listed, and their game."""

    title: str
    #: The rules, in words and as JSON.
    description: str
    rules: dict[str, Any]
    #: For each player, how it plays in each seat.
    sides: list[list[Player]]
    #: It makes the referee for some of them.
    referee_for: Callable[[list[Player]], Referee]
    #: For each player, its match against itself.
    referees: list[Referee]
    most_listed: int

    @property
    def game(self) -> Game:
        return self.referees[0].game

    @cached_property
    def fingerprints(self) -> list[int]:
        """Return a number for each player, from what it plays. Copies have the same."""
        return [_fingerprint(referee) for referee in self.referees]

    @cached_property
    def usual_matches(self) -> int:
        return min(referee.usual_matches for referee in self.referees)

    def check_size(self, matches: int) -> None:
        """Raise InputError if that many matches in all would take too long."""
        if matches > MOST_MATCHES:
            raise InputError(f"that makes {matches:,} matches, and the limit is {MOST_MATCHES:,}")
        with_code = [each for each in self.referees if each.runs_code]
        without = [each for each in self.referees if not each.runs_code]
        if without:
            without[0].check_size(matches)
        if with_code:
            share_with_code = 1 - (len(without) / len(self.referees)) ** 2
            with_code[0].check_size(round(matches * share_with_code))

    def pairing(self, first: int, second: int, matches: int | None, seed: int) -> Pairing:
        """Play a pair from both seats. A PlayerError's `seat` is 0 if `first` is at fault."""
        seatings = list(dict.fromkeys([(first, second), (second, first)]))  # Twins need only one.
        referees = [self.referee_for([self.sides[i][0], self.sides[j][1]]) for i, j in seatings]
        has_luck = any(referee.luck for referee in referees)
        ways = max(math.prod(map(_ways_to_play, referee.players)) for referee in referees)
        if not has_luck and ways <= self.most_listed:
            earned, chances = zip(*map(_listed, referees))
            return Pairing.exact(earned[0], earned[-1][::-1], chances[0], chances[-1])

        usual = self.usual_matches if has_luck else self.most_listed // SAMPLE_OF_LISTED
        samples = []
        for seating, referee in zip(seatings, referees):
            # The seed and these two players alone settle their luck.
            rng = np.random.default_rng([seed, *(self.fingerprints[each] for each in seating)])
            batches = referee.batches(math.ceil((matches or usual) / 2), rng)
            try:
                samples.append(np.vstack([referee.outcomes(batch) for batch in batches]).T)
            except PlayerError as error:
                error.seat = (first, second).index(seating[error.seat])
                raise
        return Pairing.sampled(samples[0], samples[-1][::-1])


def _fingerprint(referee: Referee) -> int:
    """Hash what is played, and not its name or its place in the list."""
    contents: list[Any] = [referee.shape()]
    for player in referee.players:
        genomes, probabilities = _mixture(player)
        if genomes.dtype.kind in "iu":
            genomes = genomes.astype(float)
        if genomes.dtype == object:  # A user's own individuals, or named opponents.
            genomes = np.vectorize(str)(genomes)
        contents.append([sorted(zip(genomes.tolist(), probabilities.tolist())), player.shuffled])
    digest = hashlib.sha256(json.dumps(contents).encode()).digest()
    return int.from_bytes(digest[:16])


def _mixture(player: Player) -> Mixture:
    assert player.mixture
    return player.mixture


def _ways_to_play(player: Player) -> float:
    if player.sampler:
        return math.inf
    count, genes = _mixture(player).genomes.shape
    return count * math.factorial(genes) if player.shuffled else count


def _in_every_order(player: Player) -> Mixture:
    """Return a shuffled player as a plain mixture."""
    genomes, probabilities = _mixture(player)
    if not player.shuffled:
        return Mixture(genomes, probabilities)
    genes = genomes.shape[1]
    orders = np.array(list(permutations(range(genes))))
    reordered = genomes[:, orders].reshape(-1, genes)
    return Mixture(reordered, probabilities.repeat(len(orders)) / len(orders))


def _listed(referee: Referee) -> tuple[Array, Array]:
    """Play every genome against every other, and return the earnings and chances of each match."""
    ours, theirs = map(_in_every_order, referee.players)
    pairs = every_pair(len(ours.genomes), len(theirs.genomes))
    earned = [
        referee.outcomes(Batch([ours.genomes, theirs.genomes], pairs[:, start : start + BATCH], 0))
        for start in range(0, pairs.shape[1], BATCH)
    ]
    chances = ours.probabilities[pairs[0]] * theirs.probabilities[pairs[1]]
    return np.vstack(earned).T, chances


def round_robin(
    roster: Roster, matches: int | None, seed: int, watch: Watch
) -> tuple[Results, Array, dict[int, str]]:
    """Return the results, each faultless player's row in them, and by place the others' faults."""
    # Copies of a player share one row of the table, and the rows have an order of their own.
    # So a copy is not played again, and the order of the list changes nothing.
    fingerprints = roster.fingerprints
    originals = [fingerprints.index(each) for each in fingerprints]
    playing = sorted(set(originals), key=fingerprints.__getitem__)
    with roster.referees[0].in_session():
        pairings, faults = _pairings(roster, playing, matches, seed, watch)

    kept = [player for player in playing if player not in faults]
    row_of = {player: row for row, player in enumerate(kept)}
    counted = {
        (row_of[first], row_of[second]): pairing
        for (first, second), pairing in pairings.items()
        if first in row_of and second in row_of
    }
    results = Results(len(kept), counted, roster.game.zero_sum is not None)
    rows = np.array([row_of[player] for player in originals if player in row_of])
    by_place = {place: faults[each] for place, each in enumerate(originals) if each in faults}
    return results, rows, by_place


def _pairings(
    roster: Roster, playing: list[int], matches: int | None, seed: int, watch: Watch
) -> tuple[dict[Pair, Pairing], dict[int, str]]:
    """Return the pairings that were played, and the first fault of each player that had one."""
    # In a zero-sum game a player breaks even with itself over both seats.
    choose = combinations if roster.game.zero_sum else combinations_with_replacement
    pairs = list(choose(playing, 2))
    has_luck = any(roster.referees[player].luck for player in playing)
    usual = roster.usual_matches if has_luck else 2  # Without luck, one from each seat.
    seatings = sum(len(set(pair)) for pair in pairs)
    roster.check_size(seatings * (matches or usual) // 2)
    faults: dict[int, str] = {}

    def play(pair: Pair) -> Pairing | PlayerError | None:
        if not faults.keys().isdisjoint(pair):
            return None
        try:
            return roster.pairing(*pair, matches, seed)
        except PlayerError as error:
            return error

    if any(referee.runs_code for referee in roster.referees):  # Other machines lack the files.
        outcomes = parallel.on_this_machine(play, pairs)
    elif roster.referees[0].releases_gil:
        outcomes = parallel.spread(play, pairs)
    else:
        outcomes = map(play, pairs)
    pairings = {}
    for done, (pair, outcome) in enumerate(zip(pairs, outcomes), 1):
        # A thread may have run ahead of a fault. What it found then counts for nothing.
        if isinstance(outcome, PlayerError) and faults.keys().isdisjoint(pair):
            faults[pair[outcome.seat]] = outcome.reason
        elif isinstance(outcome, Pairing):
            pairings[pair] = outcome
        watch(done, len(pairs), f"{done:,} of {len(pairs):,} pairings")
    return pairings, faults
