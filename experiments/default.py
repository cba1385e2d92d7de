import numpy as np

from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, experiment, late
from evo_blotto.games import blotto
from evo_blotto.report import plots
from evo_blotto.report.study import with_interval


@experiment()
def main(lab):
    """The default run

    Does a plain GA make progress at Blotto? It starts from random allocations, plays a full round
    robin, keeps the best 10%, and breeds the rest from tournament winners.

    Fitness can't answer that, because it is earned against a population that keeps changing. So each
    champion also meets *uniform*, which is every possible allocation once, for a payoff between −1 and +1.
    *Exploitability* is what the best reply earns: 0 against optimal play, 1 when it wins every war.
    The figures are means over the last quarter of each run.
    """
    results = lab.run({"default": blotto.toolbox})
    example = results["default"][0]
    lab.say(example.game.view.describe())
    for name, column in (
        ("Progress against uniform", "vs_uniform"),
        ("Change in population exploitability", "population_exploitability"),
    ):
        changes = np.array([late(column)(run) - run.logbook[0][column] for run in results["default"]])
        lab.found(name, f"{with_interval(changes)} since the random start.")
    lab.compare(results, [PROGRESS, *EXPLOITABILITY], "set-up")
    lab.say("## Over time", "Progress would show as a rise in the first plot and a fall in the second.")
    lab.curves(results, "vs_uniform", "Champion against uniform")
    lab.curves(results, "population_exploitability", "Population exploitability")
    lab.say("## One run: seed 1")
    lab.figure(plots.fitness(example))
    lab.figure(plots.champion_against_champion(example))


if __name__ == "__main__":
    main()
