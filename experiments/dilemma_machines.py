from collections import Counter
from functools import partial

import numpy as np

from evo_blotto.experiment import Measure, experiment, late
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.machines import built_in_payouts
from evo_blotto.games.dilemma.strategies import BUILT_IN, show
from evo_blotto.report.study import interval, with_interval

CONDITIONS = {
    "3 games": {"games": 3},
    "15 games": {"games": 15},
    "100 games": {"games": 100},
    "100 games, noise 0.05": {"games": 100, "noise": 0.05},
}


def earned(run, genome):
    """Under noise, each seed is judged on luck of its own."""
    return built_in_payouts(run.game.rules, list(genome), run.setup["seed"])[:, 0].mean()


@experiment()
def main(lab):
    """Dilemma: evolved machines against the built-in strategies

    The GA breeds machines of 8 states in a round robin among themselves. The last champion then meets the eight
    built-in strategies, which took no part in training, and so does each of those eight. Figures are payouts per game.

    The conditions are different games, not rival methods, so each is judged against the built-in strategies under its
    own rules. Under noise those scores are estimates, from 32 matches a pairing and seed.
    """
    variants = {
        label: partial(dilemma.toolbox, dilemma.Rules(**rules), algorithm="ga") for label, rules in CONDITIONS.items()
    }
    results, columns = lab.run(variants), []
    for label, runs in results.items():
        known = {name: np.array([earned(run, genome) for run in runs]) for name, genome in BUILT_IN.items()}
        ours = np.array([earned(run, run.champion) for run in runs])
        best = max(known, key=lambda name: known[name].mean())
        gap, half = interval(ours - known[best])
        verdict = (
            "clearly more than" if gap > half else "clearly less than" if -gap > half else "not clearly apart from"
        )
        lab.found(
            label,
            f"champions earn {with_interval(ours)}, {verdict} the best built-in strategy, {best} "
            f"({known[best].mean():.3f}). They beat its score in {(ours > known[best]).sum()} of {len(runs)} runs.",
        )
        commonest, count = Counter(show(run.champion) for run in runs).most_common(1)[0]
        means = (f"{scores.mean():.3f}" for scores in known.values())
        columns.append([with_interval(ours), *means, f"{commonest} ({count} runs)" if count > 1 else "all differ"])
    lab.say("## Against the built-in strategies")
    lab.table(["player", *results], list(zip(["last champion", *BUILT_IN, "commonest champion"], *columns)))
    measures = [
        Measure("First champion's payout", lambda run: earned(run, run.champions[0].strategy)),
        Measure("Last champion's payout", lambda run: earned(run, run.champion)),
        Measure("Late cooperation", late("cooperation")),
    ]
    lab.compare(results, measures, "condition")
    lab.curves(results, "cooperation", "Cooperation")


if __name__ == "__main__":
    main()
