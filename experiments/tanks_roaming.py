from functools import partial

import numpy as np
from tanks_paths import where_they_went

from evo_blotto.experiment import Metric, clearly_positive, experiment, with_interval
from evo_blotto.games import tanks
from evo_blotto.games.tanks.rules import USUAL_MAP

#: About half of a default roaming run.
PLAN = {"budget": 1_000_000, "measure_every": 1000}


def teams(run):
    return [champion.strategy for champion in run.champions[-2:]]


def against_idle(run):
    return np.mean([run.game.trial(team, "idle", count=run.setup["size"])[0] for team in teams(run)])


def duel(ours, theirs, map):
    """Shares of wins, draws and losses, with each of our two teams against the other colour of theirs."""
    return np.mean(
        [ours.game.trial(*pair, map, ours.setup["size"]) for pair in zip(teams(ours), teams(theirs)[::-1])], axis=0
    )


def lead(shares):
    """For each seed, the wins less the losses."""
    return shares[:, 0] - shares[:, 2]


@experiment()
def main(lab):
    """Tanks: doing better than GISMO's method

    Do roaming tanks fight better than GISMO's on maps that they have never seen? Roaming changes four things: a new
    map for every deal of games, tournaments with elitism, larger mutations, and a fitness that pays for shelling the
    base and forgives mountains. GISMO's method on new maps shows how much is due to the first alone. Every run plays
    the same number of ticks.

    A run's two champion teams are judged on as many maps as a side has tanks, none of which training draws. Nobody
    trains against the idle team.
    """
    variants = {
        "GISMO": tanks.toolbox,
        "GISMO on new maps": partial(tanks.toolbox, tanks.Rules(map="new")),
        "roaming": partial(tanks.toolbox, algorithm="roaming"),
    }
    results = lab.run(variants, **PLAN)
    measures = [
        Metric("Wins against idle on unseen maps", against_idle, +1),
        Metric("Generations", lambda run: run.last.number),
    ]
    lab.compare(results, measures, "method")
    rows = []
    duels = []
    for rival, where, map in (
        ("GISMO", "unseen maps", "new"),
        ("GISMO", "GISMO's own map", USUAL_MAP),
        ("GISMO on new maps", "unseen maps", "new"),
    ):
        shares = np.array([duel(*pair, map) for pair in zip(results["roaming"], results[rival])])
        rows.append([rival, where, *(with_interval(column) for column in shares.T)])
        duels.append(shares)
        by_run = dict(zip(results["roaming"], shares[:, 0]))
        lab.score({"roaming": results["roaming"]}, [Metric(f"Wins against {rival} on {where}", by_run.get)])
    abroad, at_home, on_equal_terms = duels
    lab.answer(
        f"Yes. On unseen maps they win {abroad[:, 0].mean():.0%} of their games against GISMO's tanks, and "
        f"{on_equal_terms[:, 0].mean():.0%} against tanks that GISMO's method bred on new maps, so new maps alone are "
        f"not the reason. On the one map that GISMO's tanks know, they win {at_home[:, 0].mean():.0%}, which is no "
        "clear lead.",
        given=clearly_positive(lead(abroad))
        and clearly_positive(lead(on_equal_terms))
        and not clearly_positive(lead(at_home)),
    )
    lab.say("## Head to head", "Roaming's champions against those of the same seed.")
    lab.table(["against", "on", "wins", "draws", "losses"], rows)
    lab.say("## Roaming, seed 1")
    lab.figure(where_they_went(results["roaming"][0], (7.2, 4.2)))


if __name__ == "__main__":
    main()
