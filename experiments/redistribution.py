from functools import partial

import numpy as np

from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, Measure, experiment
from evo_blotto.games import blotto
from evo_blotto.report.study import interval
from evo_blotto.views.blocks import Picture


def late_champion(run):
    """The mean allocation of the last quarter's champions."""
    return np.mean([champion.strategy for champion in run.champions[run.last.number * 3 // 4 :]], axis=0)


def best_possible(run):
    return run.game.measuring.best_reply(0, run.game.measuring.fixed_opponents(0)["uniform"], seed=0, effort=1).payoff


@experiment()
def main(lab):
    """Redistribution

    What changes when a battle's winner sends a share Rf of its surplus on to the battles left? Soldiers
    that overshoot early are no longer wasted, so the order of battles starts to matter.

    Each Rf is a different game, so no row is better than another. Compare the champion's payoff against
    *uniform* (all allocations) with the best that any allocation gets in the same game.
    The figures are means over the last quarter of each run.
    """
    shares = [0, 0.2, 0.4, 0.6, 0.8, 1]
    results = lab.run({f"Rf {rf}": partial(blotto.toolbox, blotto.Rules(redistribution=rf)) for rf in shares})
    soldiers = [interval(np.array([late_champion(run) for run in runs])) for runs in results.values()]
    means, halves = np.array(soldiers).transpose(1, 2, 0)
    lab.say(results["Rf 0"][0].game.view.describe())
    for battle in (0, len(means) - 1):
        ends = [f"{means[battle, i]:.1f} ± {halves[battle, i]:.1f} at Rf {shares[i]}" for i in (0, -1)]
        lab.found(f"Soldiers in battle {battle + 1}", " and ".join(ends).replace(" ± nan", "") + ".")
    measures = [PROGRESS, Measure("Best possible", best_possible), *EXPLOITABILITY]
    lab.compare(results, [measure._replace(better=0) for measure in measures], "rules")

    def draw(figure):
        axes = figure.add_subplot(xlabel="Rf", ylabel="soldiers")
        for battle, (mean, half) in enumerate(zip(means, halves), 1):
            axes.errorbar(shares, mean, half, marker="o", capsize=3, label=f"battle {battle}")
        figure.legend(loc="outside upper center", ncols=len(means))

    lab.figure(Picture("Soldiers by battle", "Where the champions send their soldiers, with 95% intervals.", draw))


if __name__ == "__main__":
    main()
