from collections import Counter
from functools import partial

import numpy as np

from evo_blotto.experiment import Metric, clearly_positive, experiment, late
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.machines import built_in_payouts
from evo_blotto.games.dilemma.strategies import BUILT_IN, show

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

    Do machines that evolve among themselves beat the classic strategies? The GA breeds machines of 8 states in a round
    robin. The last champion then meets eight built-in strategies without chance, which took no part in training, and
    so does each of those eight. Figures are payouts per game.

    The conditions are different games, not rival methods, so each is judged against the built-in strategies under its
    own rules. Under noise those scores are estimates, from 32 matches a pairing and seed.
    """
    variants = {
        label: partial(dilemma.toolbox, dilemma.Rules(**rules), algorithm="ga") for label, rules in CONDITIONS.items()
    }
    results = lab.run(variants)
    measures = [
        Metric("First champion's payout", lambda run: earned(run, run.champions[0].strategy)),
        Metric("Last champion's payout", lambda run: earned(run, run.champion)),
        Metric("Late cooperation", late("cooperation")),
    ]
    _, payout, cooperation = lab.compare(results, measures, "condition")

    columns = []
    best = {}
    leads = {}
    for label, runs in results.items():
        known = {name: np.array([earned(run, genome) for run in runs]) for name, genome in BUILT_IN.items()}
        best[label] = max(known, key=lambda name: known[name].mean())
        leads[label] = payout[label] - known[best[label]]
        lab.found(
            label,
            f"the champions earn {payout.text(label)}. The best of the eight is `{best[label]}`, with "
            f"{known[best[label]].mean():.3f}, and they pass it in {(leads[label] > 0).sum()} of {len(runs)} runs.",
        )
        commonest, count = Counter(show(run.champion) for run in runs).most_common(1)[0]
        means = (f"{scores.mean():.3f}" for scores in known.values())
        columns.append([payout.text(label), *means, f"{commonest} ({count} runs)" if count > 1 else "all differ"])

    long, noisy = "100 games", "100 games, noise 0.05"
    lab.answer(
        f"No. In matches of 100 games they learn to cooperate with each other, in {cooperation.mean(long):.0%} of "
        f"their moves, and still earn {-leads[long].mean():.2f} a game less against the eight than `{best[long]}` "
        "does. In matches of 3 games, or with noise, they mostly defect.",
        given=all(lead.mean() <= 0 for lead in leads.values())
        and clearly_positive(-leads[long])
        and clearly_positive(cooperation[long] - 0.5)
        and clearly_positive(0.5 - cooperation["3 games"])
        and clearly_positive(0.5 - cooperation[noisy]),
    )
    lab.say("## Against the built-in strategies")
    lab.table(["player", *results], list(zip(["last champion", *BUILT_IN, "commonest champion"], *columns)))
    lab.curves(results, "cooperation", "Cooperation")


if __name__ == "__main__":
    main()
