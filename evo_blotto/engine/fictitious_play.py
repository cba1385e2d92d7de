"""Fictitious play (Brown, 1951): the population breeds replies to a history of its own winners.

That history is the result. It needs no linear program, so it can hold thousands of strategies.
"""

import math
import random
from collections import defaultdict
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from evo_blotto.core.game import Game, zero_sum_of
from evo_blotto.core.individual import (
    Genome,
    Population,
    assign,
    genome_at,
    genomes,
)
from evo_blotto.core.memory import Memory, State, count_played
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Linear
from evo_blotto.core.pieces import ZERO_SUM, Evaluation, Result
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.crowding import Retired
from evo_blotto.engine.matches import against_mixture
from evo_blotto.engine.populations import random_population, refuse_minimising
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import Setting, whole

#: In training the latest winners count extra, which damps the cycling. One counts this many times,
#: and each of n counts that divided by the root of n.
OPTIMISM = 150
#: They come from as many generations as this share of the history's strategies.
RECENT = 1 / 3500
#: The share of the winners' places that go to random individuals. The rest go to past winners.
NEWCOMERS = 0.15
#: The share of the population that restarts in a generation, beside the winners.
RESTARTS = 0.006
#: The recent winners get no more than this share of a short history's weight.
MOST_OPTIMISM = 0.05


class GenomeSet:
    """It holds distinct genomes, and grows at a cost that doesn't depend on its length.

    `rows` is the start of a larger array, so an earlier `rows` never changes.
    """

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self._room = rows
        self._rows_by_hash: dict[int, list[int]] = defaultdict(list)
        for row, genome in enumerate(rows):
            self._rows_by_hash[hash(tuple(genome.tolist()))].append(row)

    def row_of(self, genome: Array) -> int:
        """Return its row. A new genome is put at the end."""
        alike = self._rows_by_hash[hash(tuple(genome.tolist()))]
        for row in alike:
            if (self.rows[row] == genome).all():
                return row
        row = len(self.rows)
        gene_type = np.result_type(self._room, genome)
        if row == len(self._room) or gene_type != self._room.dtype:
            self._room = np.empty((2 * row, len(genome)), gene_type)
            self._room[:row] = self.rows
        self._room[row] = genome
        self.rows = self._room[: row + 1]
        alike.append(row)
        return row


@dataclass
class History(State):
    """One side's winners so far. One of generation n weighs n + 1, so the early ones fade."""

    strategies: Array
    weights: Array
    #: The rows of the recent winners.
    newest: Array
    generations: int

    def mixture(self) -> Mixture:
        return Mixture(self.strategies, self.weights / self.weights.sum())

    def optimism(self) -> float:
        """Return the weight that each of the newest winners has in training, beyond its own."""
        most_each = MOST_OPTIMISM * self.weights.sum() / len(self.newest)
        return min(OPTIMISM * self.generations / math.sqrt(_recent(self.strategies)), most_each)

    def opponents(self, most: int) -> Mixture:
        """Return what the rival trains against. Of a longer history it meets a sample."""
        weights = self.weights.copy()
        weights[self.newest] += self.optimism()
        everyone = Mixture(self.strategies, weights / weights.sum())
        if len(weights) <= most:
            return everyone
        counts = np.bincount(everyone.spread(most, draw_seed()))
        rows = np.flatnonzero(counts)
        return Mixture(self.strategies.take(rows, axis=0), counts[rows] / most)

    def joined(self, winners: Array, known: GenomeSet | None = None) -> "History":
        """Return the history with these winners. One that is in it already only gains weight.

        `known` holds its strategies, and gets the new ones.
        """
        known = known or GenomeSet(self.strategies)
        newest = [known.row_of(winner) for winner in winners]
        weights = np.zeros(len(known.rows))
        weights[: len(self.weights)] = self.weights
        np.add.at(weights, newest, self.generations + 1)
        recent_rows = np.append(self.newest, newest)[-_recent(known.rows) * len(newest) :]
        return History(known.rows, weights, recent_rows, self.generations + 1)


def _recent(strategies: Array) -> int:
    return max(1, int(RECENT * len(strategies)))


@dataclass
class Sums(State):
    """In a linear game, the features of one side's history, each times its weight."""

    features: Array


#: By toolbox and side. Such a set only saves time, so it is no part of a run's memory.
_genome_sets: WeakKeyDictionary[Toolbox, dict[int, GenomeSet]] = WeakKeyDictionary()


def _genome_set_of(toolbox: Toolbox, side: int, history: History) -> GenomeSet:
    by_side = _genome_sets.setdefault(toolbox, {})
    if side not in by_side or by_side[side].rows is not history.strategies:
        by_side[side] = GenomeSet(history.strategies)
    return by_side[side]


def fictitious_play(
    toolbox: Toolbox, *populations: Population, winners: int = 1, sample: int = 50
) -> None:
    """Score all against the rival's history, and add the best few to their own side's."""
    refuse_minimising(populations, "fictitious play")
    game = toolbox.game
    linear = zero_sum_of(game).linear
    groups = [genomes(population) for population in populations]
    if linear:
        groups = [group.astype(linear.gene_type) for group in groups]
    histories = [
        History.load(toolbox.memory, side) or History(group[:1], np.ones(1), np.zeros(1, int), 0)
        for side, group in enumerate(groups)
    ]
    # Both sides answer the histories as they were before this generation.
    before = dict(toolbox.memory)
    for side, group in enumerate(groups):
        rival = game.rival(side)
        if linear:
            their_mean = _mean_features(linear, before, rival, histories[rival])
            scores = linear.reward_against(side, group, their_mean)
            count_played(toolbox.memory, len(group))
        else:
            theirs = histories[rival].opponents(sample)
            scores = against_mixture(toolbox, game, side, group, theirs)
        fitness = game.payoffs.as_fitness(scores)
        assign(populations[side], fitness, fitness[:, None])  # The history is its one opponent.
        best = np.argsort(-scores, kind="stable")[:winners]
        known = _genome_set_of(toolbox, side, histories[side])
        joined = histories[side].joined(group[best], known)
        joined.store(toolbox.memory, side)
        if linear:
            added = joined.generations * linear.features(side, group[best]).sum(axis=0)
            Sums(_sums(linear, before, side, histories[side]) + added).store(toolbox.memory, side)
        # Without this, the population would fill up with those who are stuck and never win.
        stale = np.random.randint(len(group), size=np.random.poisson(RESTARTS * len(group)))
        places = np.concatenate([best, stale])
        successors = [_successor(toolbox, side, histories[side]) for _ in places]
        Retired(places, np.array(successors)).store(toolbox.memory, side)


def _sums(linear: Linear, memory: Memory, side: int, history: History) -> Array:
    kept = Sums.load(memory, side)
    return kept.features if kept else history.weights @ linear.features(side, history.strategies)


def _mean_features(linear: Linear, memory: Memory, side: int, history: History) -> Array:
    """Return the mean features of `history.opponents`, which need no sample."""
    newest = history.strategies[np.unique(history.newest)]
    optimism = history.optimism()
    total = _sums(linear, memory, side, history)
    total = total + optimism * linear.features(side, newest).sum(axis=0)
    return total / (history.weights.sum() + optimism * len(newest))


def _successor(toolbox: Toolbox, side: int, history: History) -> Genome:
    """Return the genome that takes a winner's place, where the breeding is crowding.

    A winner that stayed would win again and again. A past one is a good start for the next reply.
    """
    if random.random() < NEWCOMERS:
        return genome_at(random_population(toolbox, 1, side), 0)
    (row,) = history.mixture().spread(1, draw_seed())
    return history.strategies[row].tolist()


def _result(game: Game, memory: Memory, side: int) -> Result | None:
    history = History.load(memory, side)
    return None if history is None else Result(game, history.mixture().support())


FICTITIOUS_PLAY = Evaluation(
    fictitious_play,
    name="fictitious-play",
    title="fictitious play",
    about="Fitness is what one earns against a history of past winners, which is the result.",
    is_algorithm=True,
    needs=(ZERO_SUM,),
    settings={
        "winners": Setting("winners", 1, "How many join the history each time.", whole(1, 1000)),
        "sample": Setting("sample", 50, "The most past winners that each meets.", whole(1, 10**6)),
    },
    suggests={"breeding": "crowding"},
    result=_result,
)
