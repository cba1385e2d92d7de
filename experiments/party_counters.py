from functools import partial

import numpy as np

from evo_blotto.experiment import Metric, dots, experiment
from evo_blotto.games import party
from evo_blotto.games.party.rules import PRESETS

#: About what Nash memory plays by default.
BATTLES = 55_000_000


def counter_wins(run):
    """Nobody ties on the presets, so a payoff gives the share of wins."""
    return (1 + run.audits[0].of_result.payoff) / 2


@experiment()
def main(lab):
    """Party combat: how often the best counter wins

    How safe is the result of each method, on equal numbers of battles? A search with restarts looks for the
    strongest counter, with any weights, which is then scored in fresh battles. Half is the least
    possible, and a stronger counter than the one found may exist. The GA breeds weights up to 99, as published,
    and Nash memory up to a million.
    """
    wins = {}
    for preset in PRESETS:
        make = partial(party.toolbox, party.Rules(preset))
        variants = {"GA": partial(make, series=100), "Nash memory": partial(make, algorithm="nash-memory")}
        results = lab.run(variants, preset, budget=BATTLES, measure_every=10_000)
        (wins[preset],) = lab.compare(results, [Metric("Counter wins", counter_wins, -1)], "method", preset)

    mixtures = np.concatenate([scores["Nash memory"] for scores in wins.values()])
    safest, *_, weakest = sorted(wins, key=lambda preset: wins[preset].mean("GA"))
    lab.answer(
        "Nash memory's mixture is usually close to unbeatable: the best counter found wins "
        f"{np.median(mixtures):.0%} of the battles in its median run, and {mixtures.max():.0%} in its worst. "
        f"Against the GA's champion it wins from {wins[safest].mean('GA'):.0%} with `{safest}` to "
        f"{wins[weakest].mean('GA'):.0%} with `{weakest}`, on average.",
        given=np.median(mixtures) < 0.55,
    )
    panels = {f"{preset}: counter wins ↓": scores for preset, scores in wins.items()}
    lab.figure(dots("Counter wins", panels), main=True)


if __name__ == "__main__":
    main()
