"""A model of a contest's next field, made from its earlier rounds.

Most entrants will play as entrants always have. The others have studied the results: they make
sure of beating the last winners, copy the leaders, or work out the best reply to all entries. So
the allocation that is best against the past is the very one that the next field is ready for.
"""

import math
from typing import NamedTuple

import numpy as np

from evo_blotto.games.blotto.contest.records import in_parts, merits
from evo_blotto.games.blotto.contest.search import Search, unlike
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array

#: About how many entries a forecast has.
SIZE = 12_000
#: The winners are so many of the last round's best, and the leaders this share of it.
WINNERS = 5
LEADERS = 0.05
#: To be a hunter, an entry must do as well against the winners as this share of the best do.
HUNTING = 0.02
#: Who changes an allocation moves about this share of its soldiers: one of these, at random.
CHANGES = (0.03, 0.08)
#: Who copies an allocation tries this many changes, and sends the best.
TRIES = 3


class Model(NamedTuple):
    """With `recency` 1 and the rest 0, the forecast is the rounds pooled."""

    #: An entry weighs this much less for each round that has followed it.
    recency: float = 1.0
    #: The share of the earlier entries that come back a little changed.
    smoothing: float = 0.15
    #: The shares of the next field that beat the last winners, that copy the leaders, and that
    #: reply to all entries. They double after a first round, in which nobody had studied anything.
    hunters: float = 0.2
    copiers: float = 0.03
    repliers: float = 0.015


class Forecaster:
    """All troops count in 1/scale of a soldier."""

    def __init__(self, rules: Rules, rank_by: str, scale: int, model: Model, seed: int) -> None:
        self.rules = rules.for_searching
        self.rank_by = rank_by
        self.scale = scale
        self.model = model
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self.size = int(SIZE / math.sqrt(wars.cost(rules)))

    def next_field(self, rounds: list[Array], ranked: Array, seconds: float) -> Array:
        """`ranked` is the last round, best first. `seconds` are for finding the replies."""
        model = self.model
        studying = self.size * (2 if len(rounds) == 1 else 1)
        hunters = round(studying * model.hunters / 2)
        copiers = round(studying * model.copiers / 2)
        repliers = round(studying * model.repliers)
        regulars = self._regulars(rounds, self.size - 2 * hunters - 2 * copiers - repliers)
        winners = ranked[:WINNERS]
        leaders = ranked[: math.ceil(LEADERS * len(ranked))]
        parts = [regulars]
        if hunters:
            parts += [self._hunters(regulars, hunters, prey) for prey in (winners[:1], winners)]
        if copiers:
            parts += [self._copies(group, copiers, leaders) for group in (winners, leaders)]
        if repliers:
            parts.append(self._copies(self._replies(rounds, seconds), repliers, leaders))
        return np.concatenate(parts)

    def _regulars(self, rounds: list[Array], count: int) -> Array:
        """Each earlier entry as often as its weight calls for, give or take one."""
        weights = []
        for age, entries in enumerate(reversed(rounds)):
            weights.append(np.full(len(entries), self.model.recency**age))
        edges = np.concatenate(weights).cumsum()
        marks = (np.arange(count) + self.rng.random()) * edges[-1] / count
        regulars = np.concatenate(rounds[::-1])[np.searchsorted(edges, marks)]
        changes = self.rng.random(count) < self.model.smoothing
        regulars[changes] = self._changed(regulars[changes])
        return regulars

    def _hunters(self, regulars: Array, count: int, prey: Array) -> Array:
        """Entries like any others, but for doing well against the prey."""
        ideas = np.concatenate([regulars, self._changed(regulars)])
        earned = merits(self.rules, self.rank_by, ideas, prey, self.scale)
        good_enough = np.quantile(earned, 1 - HUNTING, method="lower")
        return self.rng.choice(ideas[earned >= good_enough], count)

    def _replies(self, rounds: list[Array], seconds: float) -> Array:
        """What entrants will find, some from all rounds and some from the last alone."""
        found = []
        for studied in (np.concatenate(rounds), rounds[-1]):
            search = Search(self.rules, self.rank_by, studied, self.scale)
            replies = unlike(search.replies(self.seed, 24, seconds / 2), 4)
            # More entrants find the best one than the others.
            found += [replies[:1], replies[:1], replies]
        return in_parts(np.concatenate(found), self.scale)

    def _copies(self, originals: Array, count: int, leaders: Array) -> Array:
        """Each is the original or one of a few changes to it, whichever does best at the top."""
        copies = originals[self.rng.integers(len(originals), size=count)]
        tries = np.stack([copies, *(self._changed(copies) for _ in range(TRIES))], axis=1)
        rivals = self.rng.permutation(np.concatenate([originals, leaders]))[:50]
        listed = tries.reshape(-1, self.rules.battles)
        earned = merits(self.rules, self.rank_by, listed, rivals, self.scale)
        best = earned.reshape(count, -1).argmax(axis=1)
        return tries[np.arange(count), best]

    def _changed(self, entries: Array) -> Array:
        """Each with a few soldiers moved, mostly from its large battles, to any battles."""
        rules = self.rules
        at_a_time = max(1, rules.soldiers // 100)
        moved = at_a_time * self.scale
        caps = in_parts(np.array(rules.most_troops), self.scale)
        shares = self.rng.choice(CHANGES, len(entries))
        moves = self.rng.poisson(shares * rules.soldiers / at_a_time)
        changed = entries.copy()
        for move in range(moves.max(initial=0)):
            rows = np.flatnonzero(moves > move)
            edges = (changed[rows] / self.scale).astype(float).cumsum(axis=1)
            marks = self.rng.random((len(rows), 1)) * edges[:, -1:]
            source = (edges >= marks).argmax(axis=1)
            target = self.rng.integers(rules.battles, size=len(rows))
            has_enough = changed[rows, source] >= moved
            has_room = changed[rows, target] + moved <= caps[target]
            legal = has_enough & has_room
            changed[rows[legal], source[legal]] -= moved
            changed[rows[legal], target[legal]] += moved
        return changed
