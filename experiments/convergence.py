from functools import partial

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.experiment import Metric, clearly_positive, draw_mean, experiment, exploitability
from evo_blotto.games import blotto
from evo_blotto.views.charts import on_one_axes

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
    *All champions* is the mixture of every generation's champion. *Exploitability* is what the best
    reply earns against a mixture, so 0 means that nothing beats it. All exploitabilities are exact.

    The hall of fame adds past champions as opponents. Fitness sharing pays most for beating what few
    others beat, and is charged double, as it plays each pair twice to keep its memory small.
    Nash memory breeds replies to the equilibrium of all it has found. Its last row also uses
    the fact that the order of battles doesn't matter, and pays for that with 24 wars a pairing.
    """
    results = lab.run(VARIANTS, budget=WARS)
    measures = [
        Metric("Result exploitability", lambda run: run.logbook[-1][offered(run)], -1),
        Metric("All-champions exploitability", all_champions, -1),
        Metric("Generations", lambda run: run.last.number),
    ]
    result, champions, _ = lab.compare(results, measures, "method")
    others = ["plain GA", "hall of fame", "fitness sharing"]
    lab.answer(
        f"Nash memory does. The best reply to its mixture earns {result.mean('Nash memory, shuffled'):.2f} when it "
        f"shuffles the battles and {result.mean('Nash memory'):.2f} when it doesn't, but "
        f"{min(map(result.mean, others)):.2f} or more against the other methods' last populations. A plain GA is far "
        "safer if you play a random one of all its champions, which brings that down to "
        f"{champions.mean('plain GA'):.2f}.",
        given=result.mean("Nash memory, shuffled") < 0.005
        and result.below("Nash memory", *others)
        and clearly_positive(result["plain GA"] - 2 * champions["plain GA"]),
    )

    def plot(axes):
        axes.set(xlabel="millions of wars played", ylabel="exploitability of the result")
        for label, runs in results.items():
            wars = np.linspace(0, min(run.logbook[-1]["played"] for run in runs), 100)
            curves = [np.interp(wars, *run.logbook.select("played", offered(run))) for run in runs]
            draw_mean(axes, wars / 1e6, np.array(curves), label)

    caption = "The mean over seeds, with its 95% interval."
    lab.figure(on_one_axes("Exploitability by wars", caption, plot, (8, 4)), main=True)


if __name__ == "__main__":
    main()
