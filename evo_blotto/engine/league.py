"""In league play, a past champion is met more often the less the present population beats it.

This is prioritised fictitious self-play, from Vinyals and others' "Grandmaster level in
StarCraft II using multi-agent reinforcement learning" (2019).
"""

from dataclasses import dataclass

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes, ranking
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import Evaluation
from evo_blotto.core.results import Results
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import both_results, scored
from evo_blotto.engine.populations import refuse_minimising
from evo_blotto.engine.results import side_by_side
from evo_blotto.engine.rivals import leaving
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import Setting, whole

#: Even a champion that all beat is met now and then, since a later population may not beat it.
LEAST_PRIORITY = 0.01


@dataclass
class League(State):
    """It holds one side's past champions, no two of which are alike."""

    champions: Array
    #: The share of its matches that the rival population won when it last met each. A tie is half.
    win_rates: Array
    #: How many have joined so far.
    crowned: int

    def drawn(self, sample: int) -> Array:
        """Return the rows of that many different champions, drawn by the paper's f_hard."""
        priorities = (1 - self.win_rates) ** 2 + LEAST_PRIORITY
        count = min(sample, len(priorities))
        chances = priorities / priorities.sum()
        return np.random.choice(len(priorities), count, replace=False, p=chances)

    def rated(self, rows: Array, win_rates: Array) -> "League":
        updated = self.win_rates.copy()
        updated[rows] = win_rates
        return League(self.champions, updated, self.crowned)

    def joined(self, champion: Array, capacity: int) -> "League":
        """Return it with that champion, who counts as unbeaten until it is met."""
        if (self.champions == champion).all(axis=1).any():
            return self
        champions = np.vstack([self.champions, champion])
        win_rates = np.append(self.win_rates, 0)
        if len(champions) > capacity:
            row = leaving(self.crowned + 1, capacity)
            champions = np.delete(champions, row, axis=0)
            win_rates = np.delete(win_rates, row)
        return League(champions, win_rates, self.crowned + 1)


def league_play(
    toolbox: Toolbox, *populations: Population, sample: int = 10, capacity: int = 200
) -> None:
    """Play the round robin, and let all meet the same `sample` of the rival's past champions."""
    refuse_minimising(populations, "a league")
    groups = [genomes(population) for population in populations]
    leagues = [
        League.load(toolbox.memory, side) or League(group[:0], np.zeros(0), 0)
        for side, group in enumerate(groups)
    ]
    for side, (points, results) in enumerate(scored(toolbox, *groups)):
        rival = toolbox.game.rival(side)
        if leagues[rival].crowned:
            rows = leagues[rival].drawn(sample)
            earned = both_results(toolbox, side, groups[side], leagues[rival].champions[rows])
            points = points + earned[:, :, 0].sum(axis=1)
            results = side_by_side(results, Results(earned[:, :, 0]))
            leagues[rival] = leagues[rival].rated(rows, _win_rates(earned))
        assign(populations[side], points, results)

    for side, population in enumerate(populations):
        champion = groups[side][ranking(population)[0]]
        leagues[side].joined(champion, capacity).store(toolbox.memory, side)


def _win_rates(earned: Array) -> Array:
    """A match is won by whoever earns more in it, by the first objective if there are several."""
    first_objective = earned.reshape(*earned.shape[:3], -1)[:, :, :, 0]
    lead = first_objective[:, :, 0] - first_objective[:, :, 1]
    return (1 + np.sign(lead).mean(axis=0)) / 2


LEAGUE = Evaluation(
    league_play,
    name="league",
    title="a league",
    about="The round robin, plus matches against past champions, most often the hardest to beat.",
    is_algorithm=True,
    settings={
        "sample": Setting("sample", 10, "The league's champions that each meets.", whole(1, 1000)),
        "capacity": Setting("archive", 200, "Places in the league.", whole(1, 1000)),
    },
)
