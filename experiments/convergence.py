from functools import partial

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.experiment import Measure, experiment
from evo_blotto.games import blotto
from evo_blotto.measures.exploitability import exploitability
from evo_blotto.report.study import interval
from evo_blotto.views.blocks import Picture

#: What the plain GA plays in 1,000 generations.
WARS = 1_225_000
VARIANTS = {
    "plain GA": blotto.toolbox,
    "hall of fame": partial(blotto.toolbox, algorithm="hall-of-fame"),
    "fitness sharing": partial(blotto.toolbox, algorithm="fitness-sharing"),
    "Nash memory": partial(blotto.toolbox, algorithm="nash-memory", symmetry=False),
    "Nash memory, shuffled": partial(blotto.toolbox, algorithm="nash-memory"),
}


def offered(run):
    """The logbook column of the best thing a run has to offer: its mixture, or else its population."""
    return "mixture_exploitability" if run.has_mixture else "population_exploitability"


def all_champions(run):
    game, _ = run.result()
    return exploitability(game, 0, Mixture.of([champion.strategy for champion in run.champions])).amount


@experiment()
def main(lab):
    """Coevolution that converges

    Which method finds a strategy that can't be beaten, on equal numbers of wars? No single allocation is
    safe, so the *result* is a mixture: Nash memory's own, and for the others the last population.
    *All champions* is the mixture of every generation's champion. All exploitabilities are exact.

    The hall of fame adds past champions as opponents. Fitness sharing pays most for beating what few
    others beat, and is charged double, as it plays each pair twice to keep its memory small.
    Nash memory breeds replies to the equilibrium of all it has found. Its last row also uses
    the fact that the order of battles doesn't matter, and pays for that with 24 wars a pairing.
    """
    results = lab.run(VARIANTS, budget=WARS)
    lab.say(results["plain GA"][0].game.view.describe())
    measures = [
        Measure("Result exploitability", lambda run: run.logbook[-1][offered(run)], -1),
        Measure("All-champions exploitability", all_champions, -1),
        Measure("Generations", lambda run: run.last.number),
    ]
    lab.compare(results, measures, "method")

    def draw(figure):
        axes = figure.add_subplot(xlabel="millions of wars played", ylabel="exploitability of the result")
        for label, runs in results.items():
            wars = np.linspace(0, min(run.logbook[-1]["played"] for run in runs), 100)
            curves = [np.interp(wars, *run.logbook.select("played", offered(run))) for run in runs]
            mean, half = interval(np.array(curves))
            (line,) = axes.plot(wars / 1e6, mean, label=label)
            axes.fill_between(wars / 1e6, mean - half, mean + half, color=line.get_color(), alpha=0.15, lw=0)
        figure.legend(loc="outside upper center", ncols=3)

    lab.figure(Picture("Exploitability by wars", "The mean over seeds, with its 95% interval.", draw, (8, 4)))


if __name__ == "__main__":
    main()
