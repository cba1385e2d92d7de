"""The players of a tournament, and how one of them meets another."""

import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.player import Player
from evo_blotto.core.referee import BATCH, Batch, Referee
from evo_blotto.numerics.arrays import every_pair
from evo_blotto.ratings.crosstable import Seating
from evo_blotto.settings import InputError
from evo_blotto.versus.plan import MOST_MATCHES

#: The most pairs of genomes that are all played, to have two mixtures' result exactly.
MOST_LISTED = 2_000_000
MOST_LISTED_IN_PYTHON = 100_000
#: Where a pair has too many draws from its mixtures to list them, a sample is this much smaller.
SAMPLE_OF_LISTED = 20


@dataclass
class Roster:
    """The players of a tournament as they were listed, and the game that they have agreed on."""

    title: str
    #: The rules, in words and as JSON.
    description: str
    rules: dict[str, Any]
    #: For each player, how it plays in each seat.
    sides: list[list[Player]]
    #: Seats some of them.
    referee_for: Callable[[list[Player]], Referee]
    #: For each player, its match against itself.
    referees: list[Referee]
    most_listed: int

    @property
    def game(self) -> Game:
        return self.referees[0].game

    @cached_property
    def fingerprints(self) -> list[int]:
        """One for each player, from what it plays. Copies have the same."""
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

    def seating(self, first: int, second: int, matches: int | None, seed: int) -> Seating:
        """Half of a pair's matches. The seed alone and these two players settle their luck."""
        referee = self.referee_for([self.sides[first][0], self.sides[second][1]])
        ways = math.prod(map(_ways_to_play, referee.players))
        if not referee.luck and ways <= self.most_listed:
            return _listed(referee)
        usual = self.usual_matches if referee.luck else self.most_listed // SAMPLE_OF_LISTED
        rng = np.random.default_rng([seed, self.fingerprints[first], self.fingerprints[second]])
        batches = referee.batches(math.ceil((matches or usual) / 2), rng)
        return Seating.of(np.vstack([referee.outcomes(batch) for batch in batches]).T)


def _fingerprint(referee: Referee) -> int:
    """A number that depends on what is played, and not on its name or its place in the list."""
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
    """A shuffled player as a plain mixture."""
    genomes, probabilities = _mixture(player)
    if not player.shuffled:
        return Mixture(genomes, probabilities)
    genes = genomes.shape[1]
    orders = np.array(list(permutations(range(genes))))
    reordered = genomes[:, orders].reshape(-1, genes)
    return Mixture(reordered, probabilities.repeat(len(orders)) / len(orders))


def _listed(referee: Referee) -> Seating:
    """Every genome of one against every genome of the other, which leaves nothing to luck."""
    ours, theirs = map(_in_every_order, referee.players)
    pairs = every_pair(len(ours.genomes), len(theirs.genomes))
    earned = [
        referee.outcomes(Batch([ours.genomes, theirs.genomes], pairs[:, start : start + BATCH], 0))
        for start in range(0, pairs.shape[1], BATCH)
    ]
    chances = ours.probabilities[pairs[0]] * theirs.probabilities[pairs[1]]
    return Seating.of(np.vstack(earned).T, chances)
