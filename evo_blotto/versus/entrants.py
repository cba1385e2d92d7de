"""The players of a tournament, and how one of them meets another."""

import hashlib
import json
import math
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import BATCH, Meeting, Player
from evo_blotto.numerics.arrays import Array, every_pair
from evo_blotto.ratings.crosstable import Seating
from evo_blotto.settings import InputError
from evo_blotto.versus.plan import MOST_MATCHES

#: Where a pair has too many draws from its mixtures to list them, a sample is this much smaller.
SAMPLE_OF_LISTED = 20


class Entrants(ABC):
    """The players of a tournament as they were listed, and the game that they have agreed on."""

    title: str
    #: The rules, in words and as JSON.
    description: str
    rules: dict[str, Any]
    is_zero_sum: bool
    #: The matches of a pair where luck plays a part.
    usual_matches: int
    #: The most pairs of genomes that are all played, to have two mixtures' result exactly.
    most_listed: int
    #: Whether threads can play side by side.
    releases_gil = False
    #: Whether a player is code, and so may raise PlayerError.
    runs_code = False
    #: One for each player, from what it plays. Copies have the same.
    fingerprints: list[int]

    @abstractmethod
    def meeting(self, first: int, second: int) -> Meeting: ...

    def in_session(self) -> AbstractContextManager[None]:
        """All matches are played within this."""
        return nullcontext()

    def check_size(self, matches: int) -> None:
        """Raise InputError if that many matches in all would take too long."""
        if matches > MOST_MATCHES:
            raise InputError(f"that makes {matches:,} matches, and the limit is {MOST_MATCHES:,}")

    def seating(self, first: int, second: int, matches: int | None, seed: int) -> Seating:
        """Half of a pair's matches. The seed alone and these two players settle their luck."""
        meeting = self.meeting(first, second)
        ways = math.prod(map(_ways_to_play, meeting.players))
        if not meeting.luck and ways <= self.most_listed:
            return _listed(meeting)
        usual = self.usual_matches if meeting.luck else self.most_listed // SAMPLE_OF_LISTED
        rng = np.random.default_rng([seed, self.fingerprints[first], self.fingerprints[second]])
        return _sampled(meeting, math.ceil((matches or usual) / 2), rng)


def fingerprint(players: list[Player], personal: Any = None) -> int:
    """A number that depends on what is played, and not on its name or its place in the list."""
    contents = [personal]
    for player in players:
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


def _listed(meeting: Meeting) -> Seating:
    """Every genome of one against every genome of the other, which leaves nothing to luck."""
    ours, theirs = map(_in_every_order, meeting.players)
    pairs = every_pair(len(ours.genomes), len(theirs.genomes))
    earned = [
        meeting.earnings(ours.genomes, theirs.genomes, pairs[:, start : start + BATCH], 0)
        for start in range(0, pairs.shape[1], BATCH)
    ]
    chances = ours.probabilities[pairs[0]] * theirs.probabilities[pairs[1]]
    return Seating.of(np.hstack(earned), chances)


class Drawn(NamedTuple):
    genomes: Array
    #: The row of `genomes` that plays each match.
    rows: Array


def drawn(player: Player, count: int, rng: np.random.Generator) -> Drawn:
    if player.shuffled or player.sampler:
        return Drawn(player.draw(count, rng), np.arange(count))
    genomes, probabilities = _mixture(player)
    return Drawn(genomes, rng.choice(len(genomes), count, p=probabilities))


def _sampled(meeting: Meeting, matches: int, rng: np.random.Generator) -> Seating:
    earned = []
    for played in range(0, matches, BATCH):
        count = min(BATCH, matches - played)
        ours = drawn(meeting.players[0], count, rng)
        theirs = drawn(meeting.players[1], count, rng)
        pairs = np.array([ours.rows, theirs.rows])
        seed = int(rng.integers(2**62))
        earned.append(meeting.earnings(ours.genomes, theirs.genomes, pairs, seed))
    return Seating.of(np.hstack(earned))
