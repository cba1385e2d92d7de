"""In a master tournament, the champions from all stages of each run meet those of all other runs.

It compares methods where there is no outside yardstick. It follows Floreano and Nolfi's
"God save the Red Queen! Competition in co-evolutionary robotics" (1997).
"""

import numpy as np

from evo_blotto.core.individual import has_individuals
from evo_blotto.numerics.arrays import Array, distinct_rows
from evo_blotto.report.run.result import Run
from evo_blotto.report.study.scores import Results
from evo_blotto.settings import InputError, checked, whole

#: Each run sends the champions of this many evenly spaced generations, with its first and last.
GENERATIONS = 10
#: The matches grow with the square of the number of runs.
MOST_RUNS = 500
#: The matches get luck that no run and no logbook has used.
SEED = 2**41

#: A run's generations, and the mean payoff of each one's champion.
Curve = tuple[Array, Array]


def master_curves(results: Results, side: int) -> dict[str, list[Curve]]:
    """Return by label a curve for each run, of that side's champions."""
    runs = [run for its_runs in results.values() for run in its_runs]
    _check(runs)
    game = runs[0].game
    side = checked("side", side, whole(0, game.sides - 1))
    generations = [run.sample(GENERATIONS) for run in runs]
    owners = np.repeat(np.arange(len(runs)), list(map(len, generations)))
    champions = []
    for each in range(game.sides):
        by_run = [run.champions_of(each, sample) for run, sample in zip(runs, generations)]
        if len({group.shape[1] for group in by_run}) > 1:
            raise InputError("a master tournament needs runs whose genomes have one length")
        champions.append(np.concatenate(by_run))

    curves = []
    for number, sample in enumerate(generations):
        # A champion that reigns for long plays only once.
        mine, places = distinct_rows(champions[side][owners == number])
        others = [group[owners != number] for group in champions]
        payoffs = game.payoffs.table(side, mine, others, SEED + number)
        curves.append((np.array(sample), payoffs.mean(axis=1)[places]))
    in_order = iter(curves)
    return {label: [next(in_order) for _ in its_runs] for label, its_runs in results.items()}


def _check(runs: list[Run]) -> None:
    if not 2 <= len(runs) <= MOST_RUNS:
        raise InputError(f"a master tournament takes 2 to {MOST_RUNS} runs, not {len(runs):,}")
    if not all(run.can_play for run in runs):
        raise InputError("a master tournament plays matches, so its runs need their game's play")
    if not all(has_individuals(run.last.populations[0]) for run in runs):
        raise InputError("a master tournament needs evolved champions, and a grid has none")
    games = {(run.game.name, run.game.view.describe(), run.game.seats) for run in runs}
    if len(games) > 1:
        raise InputError("a master tournament needs runs of one game under the same rules")
