"""Payoffs say what players earn from each other. They all follow from the game's `outcomes`."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array, Lineups, Pairs, every_pair

#: For each seat, the side that fills it.
Seats = tuple[int, ...]
#: Like `Payoffs.rewards`.
Rewards = Callable[[Array, Array, Pairs, int], tuple[Array, int]]
#: The most seats that are filled at once, which keeps the lineups within some 100 megabytes.
MOST_AT_ONCE = 1_000_000


class Totals(NamedTuple):
    """These are both groups' total rewards in a round robin, and the amount that was played."""

    first: Array
    second: Array
    played: int
    #: Both players' rewards in each pair, unless a faster way has never listed them.
    earned: Array | None = None


class Linear(Protocol):
    """Payoffs are linear in some features of a genome, so their mean sums up a whole mixture."""

    #: The narrowest type that holds any gene, in which a long history is kept.
    gene_type: np.dtype

    def features(self, side: int, genomes: Array) -> Array:
        """Return a row for each of that side's genomes."""

    def reward_against(self, side: int, mine: Array, their_mean: Array) -> Array:
        """Return each genome's expected reward, given the mean features of the rival's mixture."""


class Payoffs:
    """A *payoff* is what a player earns in a pairing, which is one match or the mean of several.

    The measures ask for payoffs. Evolution asks for *rewards*, which a game may shape for
    beginners, and which come with the amount that was played. A game overrides a method only to
    shape its rewards, or where it knows a faster way.
    """

    seats: Seats = (0, 0)
    is_zero_sum = False
    #: The matches behind one payoff, and how often a lineup is played for the mean over its luck.
    matches_per_payoff = 1
    repeats = 1
    #: The luck in one zero-sum payoff: a smaller payoff proves nothing.
    noise = 0.0
    #: Whether zero-sum payoffs lie in [-1, 1], and don't keep a user's own scale.
    is_bounded = True
    #: About the largest payoff, as a power of ten.
    scale = 1.0
    linear: Linear | None = None
    #: A round robin is cut into tasks of at most this many players a side.
    block = 256
    #: What `round_robin` gives for one point. Whole numbers add up exactly, so equals stay equal.
    unit = 1
    #: Whether listed pairs give the same however they are cut up, and threads would not help.
    needs_no_tasks = False
    #: A subclass that plays the matches itself leaves the game out, so that tasks stay small.
    game: Any = None

    def __init__(self, game: Any) -> None:
        self.game = game

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """Play single matches, as `Game.outcomes` does. A seat may get several objectives."""
        return self.game.outcomes(groups, lineups, seed)

    def paired(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """Return a row for each lineup, with each seat's payoff."""
        return self.outcomes(groups, lineups, seed)

    def table(self, side: int, mine: Array, profile: list[Array], seed: int = 0) -> Array:
        """Return the payoff of each of that side's genomes (rows) in each lineup (columns).

        The opponent `profile` has an array of genomes for each side. Row n of each array takes the
        other seats in lineup n. In a game for two, the opponents' array alone will do.
        """
        if len(self.seats) > 2:
            return self._table_of_many(side, mine, profile, seed)
        theirs = opponents_in(profile, side)
        if side:
            pairs = every_pair(len(theirs), len(mine))
            payoffs = self.paired([theirs, mine], pairs, seed)[:, 1]
            return payoffs.reshape(len(theirs), len(mine)).T
        pairs = every_pair(len(mine), len(theirs))
        return self.paired([mine, theirs], pairs, seed)[:, 0].reshape(len(mine), len(theirs))

    def _table_of_many(self, side: int, mine: Array, profile: list[Array], seed: int) -> Array:
        """Each figure is the mean over the seats of that side."""
        count = len(profile[side])
        turns = self.seats.count(side)
        groups = list(profile)
        groups[side] = np.concatenate([profile[side], mine])
        seated = [groups[each] for each in self.seats]
        members, opponents = every_pair(len(mine), count)
        parts = []
        # A lineup is as long as the seats, and a figure has as many lineups as it has seats.
        step = max(1, MOST_AT_ONCE // (turns * len(self.seats)))
        for start in range(0, len(members), step):
            part = slice(start, start + step)
            lineups = np.tile(opponents[part].repeat(turns), (len(self.seats), 1))
            matches = np.arange(lineups.shape[1])
            taken = np.resize(seats_of(self.seats, side), len(matches))
            lineups[taken, matches] = count + members[part].repeat(turns)
            parts.append(self.paired(seated, lineups, seed + start)[matches, taken])
        return np.concatenate(parts).reshape(len(mine), count, turns).mean(axis=2)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        """Return the mean payoff of each of that side's genomes against a mixture."""
        return (self.table(side, mine, [theirs.genomes], seed) * theirs.probabilities).sum(axis=1)

    def rewards(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """Return both players' rewards for each pair. A win of 1 is worth 2 points, and a tie 1."""
        if not self.is_zero_sum or (self.game and self.game.shapes_rewards):
            return self.game.earnings(first, second, pairs, seed)
        payoffs = self.paired([first, second], pairs, seed)
        return 1 + payoffs if self.is_bounded else payoffs, len(payoffs) * self.matches_per_payoff

    def reward_table(
        self, side: int, mine: Array, theirs: Array, seed: int, lasting: bool = False
    ) -> tuple[Array, int]:
        """This is a zero-sum `table` for training. `lasting` figures are worth more matches."""
        payoffs = self.table(side, mine, [theirs], seed)
        return payoffs, payoffs.size * self.matches_per_payoff

    def expected_reward(
        self, side: int, mine: Array, theirs: Mixture, seed: int
    ) -> tuple[Array, int]:
        """This is a zero-sum `expected` for training."""
        played = len(mine) * len(theirs.genomes) * self.matches_per_payoff
        return self.expected(side, mine, theirs, seed), played

    def prepare(self, *groups: Array) -> list[Array]:
        """Work out, once for a whole round robin, whatever `round_robin` needs of each genome."""
        return list(groups)

    def round_robin(self, first: Array, second: Array | None, seed: int) -> Totals:
        """Return both groups' total rewards when each of `first` meets each of `second`.

        Without `second`, each of `first` meets the ones after it, and has its total in two parts.
        An override may return just the two totals and the amount that was played.
        """
        return summed(self.rewards, first, second, seed)

    def as_fitness(self, payoffs: Array) -> Array:
        """A bounded payoff becomes 0 to 2 points, as a match does. Any other keeps its scale."""
        return (1 + payoffs).round(9) if self.is_bounded else payoffs

    def rounded(self, payoff: float, decimals: int) -> float:
        """Round to that many decimals, or to more where all payoffs are small."""
        more = max(0, -round(math.log10(self.scale)))
        return round(payoff, decimals + more) + 0.0  # Adding 0 turns -0 into 0.


def opponents_in(profile: list[Array], side: int) -> Array:
    """Return the genomes that this side meets in a game for two."""
    return profile[0] if side else profile[-1]


def both_seats(payoffs: Array) -> Array:
    """Return each seat's payoff in a zero-sum game, given the first's."""
    both = np.empty((2, len(payoffs)))
    both[0] = payoffs
    np.subtract(0, payoffs, out=both[1])
    return both.T


def round_robin_pairs(first: int, second: int | None) -> Pairs:
    """Return the pairs between two groups of those sizes, or without a second within the first."""
    return np.array(np.triu_indices(first, 1)) if second is None else every_pair(first, second)


def summed(rewards: Rewards, first: Array, second: Array | None, seed: int) -> Totals:
    """Play a round robin by listing all its pairs."""
    pairs = round_robin_pairs(len(first), None if second is None else len(second))
    if second is None:
        second = first
    earned, played = rewards(first, second, pairs, seed)
    objectives = earned.shape[2:]  # It is empty, unless a player has several.
    ours = np.zeros((len(first), *objectives), earned.dtype)
    theirs = np.zeros((len(second), *objectives), earned.dtype)
    np.add.at(ours, pairs[0], earned[:, 0])
    np.add.at(theirs, pairs[1], earned[:, 1])
    return Totals(ours, theirs, played, earned)


def seats_of(seats: Seats, side: int) -> list[int]:
    return [seat for seat, its_side in enumerate(seats) if its_side == side]
