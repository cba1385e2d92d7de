from functools import partial

import numpy as np

from evo_blotto.engine.selection import tournament
from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, Measure, experiment, interval
from evo_blotto.games import blotto
from evo_blotto.views.charts import line_style, on_one_axes

SHARES = [0, 0.2, 0.4, 0.6, 0.8, 1]
BATTLES = range(blotto.Rules().battles)


def redistributing(rf):
    """Only the rules differ between the variants. All get the operators of the default run."""
    toolbox = blotto.toolbox(blotto.Rules(redistribution=rf))
    toolbox.register("select", tournament, tournsize=3)
    toolbox.register("mate", blotto.uniform)
    toolbox.register("mutate", blotto.move_many)
    return toolbox


def late_champion(run):
    """Return the mean allocation of the last quarter's champions."""
    return np.mean([champion.strategy for champion in run.champions[run.last.number * 3 // 4 :]], axis=0)


def soldiers_in(battle):
    return Measure(f"Soldiers in battle {battle + 1}", lambda run: late_champion(run)[battle])


def best_possible(run):
    uniform = run.game.replies.fixed_opponents(0)["uniform"]
    return run.game.replies.best_reply(0, uniform, seed=0, effort=1).payoff


@experiment()
def main(lab):
    """Redistribution

    What changes when a battle's winner sends a share Rf of its surplus on to the battles left? Soldiers
    that overshoot early are no longer wasted, so the order of battles starts to matter.

    There are 20 soldiers and 4 battles. Each Rf is a different game, so no row is better than another. Compare the
    champion's payoff against *uniform* (all allocations) with the best that any allocation gets in the same game.
    The figures are means over the last quarter of each run.
    """
    results = lab.run({f"Rf {rf}": partial(redistributing, rf) for rf in SHARES})
    measures = [PROGRESS, Measure("Best possible", best_possible), *EXPLOITABILITY]
    lab.compare(results, [measure._replace(better=0) for measure in measures], "rules")

    soldiers = lab.score(results, [soldiers_in(battle) for battle in BATTLES])
    first, _, third, last = soldiers
    lab.answer(
        f"The champions give up the last battle. They send it {last.mean('Rf 0'):.1f} soldiers without "
        f"redistribution, {last.mean('Rf 0.8'):.1f} at Rf 0.8, and {last.mean('Rf 1'):.1f} at Rf 1. Up to Rf 0.8 it "
        "is the third battle that gains, and only when the whole surplus moves on do they load the first, with "
        f"{first.mean('Rf 1'):.1f}.",
        given=last.below("Rf 1")
        and last.below("Rf 0.8", "Rf 0")
        and third.above("Rf 0.8", "Rf 0")
        and first.above("Rf 1")
        and not any(first.above(label, "Rf 0") for label in first.others("Rf 0", "Rf 1")),
    )

    def plot(axes):
        axes.set(xlabel="Rf", ylabel="soldiers")
        for battle in BATTLES:
            mean, half = interval(np.column_stack([soldiers[battle][label] for label in results]))
            style = line_style(battle)
            axes.plot(SHARES, mean, label=f"battle {battle + 1}", **style)
            axes.vlines(SHARES, mean - half, mean + half, color=style["color"])

    caption = "Where the champions send their soldiers, with 95% intervals."
    lab.figure(on_one_axes("Soldiers by battle", caption, plot), main=True)


if __name__ == "__main__":
    main()
