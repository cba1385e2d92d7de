"""Fictitious play (Brown, 1951): the population breeds replies to a history of its own winners.

That history is the result. It needs no linear program, so it can hold thousands of strategies.
"""

import random
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from evo_blotto.core.game import Game, zero_sum_of
from evo_blotto.core.individual import Genome, Population, assign, genomes, refuse_minimising
from evo_blotto.core.linear import Linear
from evo_blotto.core.memory import Memory, State, count_played
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import ZERO_SUM, Evaluation, Result
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.crowding import Retired
from evo_blotto.engine.matches import against_mixture
from evo_blotto.engine.shelf import Shelf
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import Setting, whole


class Tuning(NamedTuple):
    #: In training, the winners of this many of the latest generations count extra, and by how many
    #: times. That damps the cycling.
    recent: int
    optimism: int
    #: The share of the winners' places that go to random individuals.
    newcomers: float
    #: The share of the population that starts anew in a generation, beside the winners.
    stale: float


USUAL = Tuning(recent=1, optimism=150, newcomers=0.3, stale=0.003)
#: Late in a long run the best replies are many and hard to find, and most lie near past winners.
LATE = Tuning(recent=16, optimism=40, newcomers=0.15, stale=0.006)
LATE_FROM = 2**14
#: The recent winners get no more than this share of a short history's weight.
MOST_OPTIMISM = 0.05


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

    def optimism(self, tuning: Tuning = USUAL) -> float:
        """The weight that each of the newest winners has in training, beyond its own."""
        most_each = MOST_OPTIMISM * self.weights.sum() / len(self.newest)
        return min(tuning.optimism * self.generations, most_each)

    def opponents(self, most: int, tuning: Tuning = USUAL) -> Mixture:
        """What the rival trains against. Of a longer history it meets a sample."""
        weights = self.weights.copy()
        weights[self.newest] += self.optimism(tuning)
        everyone = Mixture(self.strategies, weights / weights.sum())
        if len(weights) <= most:
            return everyone
        counts = np.bincount(everyone.spread(most, draw_seed()))
        rows = np.flatnonzero(counts)
        return Mixture(self.strategies.take(rows, axis=0), counts[rows] / most)

    def joined(self, winners: Array, shelf: Shelf | None = None, recent: int = 1) -> "History":
        """With these winners. One that is known already only gains weight.

        `shelf` holds its strategies, and gets the new ones.
        """
        shelf = shelf or Shelf(self.strategies)
        newest = [shelf.row_of(winner) for winner in winners]
        weights = np.zeros(len(shelf.rows))
        weights[: len(self.weights)] = self.weights
        np.add.at(weights, newest, self.generations + 1)
        recent_rows = np.append(self.newest, newest)[-recent * len(newest) :]
        return History(shelf.rows, weights, recent_rows, self.generations + 1)


@dataclass
class Sums(State):
    """In a linear game, the features of one side's history, each times its weight."""

    features: Array


#: By toolbox and side. A shelf only saves time, so it is no part of a run's memory.
_shelves: WeakKeyDictionary[Toolbox, dict[int, Shelf]] = WeakKeyDictionary()


def _shelf_of(toolbox: Toolbox, side: int, history: History) -> Shelf:
    shelves = _shelves.setdefault(toolbox, {})
    if side not in shelves or shelves[side].rows is not history.strategies:
        shelves[side] = Shelf(history.strategies)
    return shelves[side]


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
    # A linear game's generations are cheap, so there a long run is a usual one.
    tuning = LATE if histories[0].generations >= LATE_FROM and not linear else USUAL
    # Both sides answer the histories as they were before this generation.
    before = dict(toolbox.memory)
    for side, group in enumerate(groups):
        rival = game.rival(side)
        if linear:
            their_mean = _mean_features(linear, before, rival, histories[rival])
            scores = linear.training_against(side, group, their_mean)
            count_played(toolbox.memory, len(group))
        else:
            theirs = histories[rival].opponents(sample, tuning)
            scores = against_mixture(toolbox, game, side, group, theirs)
        assign(populations[side], (1 + scores / zero_sum_of(game).scale).round(9))
        best = np.argsort(-scores, kind="stable")[:winners]
        shelf = _shelf_of(toolbox, side, histories[side])
        joined = histories[side].joined(group[best], shelf, tuning.recent)
        joined.store(toolbox.memory, side)
        if linear:
            added = joined.generations * linear.features(side, group[best]).sum(axis=0)
            Sums(_sums(linear, before, side, histories[side]) + added).store(toolbox.memory, side)
        # Without this, the population would fill up with those who are stuck and never win.
        stale = np.random.randint(len(group), size=np.random.poisson(tuning.stale * len(group)))
        places = np.concatenate([best, stale])
        successors = [_successor(toolbox, side, histories[side], tuning) for _ in places]
        Retired(places, np.array(successors)).store(toolbox.memory, side)


def _sums(linear: Linear, memory: Memory, side: int, history: History) -> Array:
    kept = Sums.load(memory, side)
    return kept.features if kept else history.weights @ linear.features(side, history.strategies)


def _mean_features(linear: Linear, memory: Memory, side: int, history: History) -> Array:
    """Those of `history.opponents`, with no need for a sample."""
    newest = history.strategies[np.unique(history.newest)]
    optimism = history.optimism()
    total = _sums(linear, memory, side, history)
    total = total + optimism * linear.features(side, newest).sum(axis=0)
    return total / (history.weights.sum() + optimism * len(newest))


def _successor(toolbox: Toolbox, side: int, history: History, tuning: Tuning) -> Genome:
    """Who takes a winner's place, where the breeding is crowding.

    A winner that stayed would win again and again. A past one is a good start for the next reply.
    """
    if random.random() < tuning.newcomers:
        (newcomer,) = toolbox.admit([toolbox.operator("individual", side)()], side, [])
        return list(newcomer)
    (row,) = history.mixture().spread(1, draw_seed())
    return history.strategies[row].tolist()


def _result(game: Game, memory: Memory, side: int) -> Result | None:
    history = History.load(memory, side)
    return None if history is None else Result(game, history.mixture().support())


FICTITIOUS_PLAY = Evaluation(
    fictitious_play,
    name="fictitious-play",
    title="fictitious play",
    about="Fitness is 1 plus the payoff against a history of past winners, which is the result.",
    is_algorithm=True,
    needs=(ZERO_SUM,),
    settings={
        "winners": Setting("winners", 1, "How many join the history each time.", whole(1, 1000)),
        "sample": Setting("sample", 50, "The most past winners that each meets.", whole(1, 10**6)),
    },
    suggests={"breeding": "crowding"},
    result=_result,
)
