from functools import partial

import numpy as np
from tanks_paths import where_they_went

from evo_blotto.experiment import Metric, Picture, clearly_positive, experiment, with_interval
from evo_blotto.games import tanks
from evo_blotto.games.tanks import kernel, match
from evo_blotto.games.tanks.training import MOST

COLUMNS = {"mean": "mean fitness", "closed": "came most of the way", "killed": "enemies met that were killed"}


def at(runs, generation, column):
    """A value for each run, over both its teams. A run that is too short gives its last generation's."""
    values = []
    for run in runs:
        blue, red = (run.row(2 * min(generation, run.last.number) + side) for side in (0, 1))
        if column == "killed":
            values.append((blue["kills"] + red["kills"]) / max(1, blue["met"] + red["met"]))
        else:
            values.append((blue[column] + red[column]) / 2)
    return np.array(values)


def measure_at(generation, column, name):
    return Metric(f"{name} in generation {generation}", lambda run: at([run], generation, column)[0])


def judge(lab, claim, what, values, bar, above=True):
    """A claim holds or fails when the whole interval lies on one side of its bar."""
    margins = values - bar if above else bar - values
    verdict = "undecided"
    if clearly_positive(margins):
        verdict = "holds"
    elif clearly_positive(-margins):
        verdict = "fails"
    side = "above" if above else "below"
    tally = f"{side} {bar:g} in {np.sum(margins > 0)} of {len(values)} runs"
    lab.found(claim, f"{verdict}. {what} is {with_interval(values)}, and {tally}.")
    return verdict


def unhurried(run):
    """The share heading for the base when the last generation plays again, with bases that can't fall."""
    rules, (blue, red) = (
        run.game.rules,
        (run.game.measuring.as_mixture(population).genomes for population in run.populations),
    )
    count = min(len(blue), len(red))
    games = match.field(rules, blue[:count], red[:count], match.starts(rules, count, run.setup["seed"]))
    games.bodies[:, match.BASES, kernel.HEALTH] = np.inf
    return np.mean(match.finish(games).progress() >= MOST)


def learned(run):
    doubled = all(run.row(side - 2)["mean"] >= max(30, 2 * run.row(side)["mean"]) for side in (0, 1))
    return doubled and run.row(-1)["bases_destroyed"] + run.row(-2)["bases_destroyed"] > 0


def draw(figure, runs):
    generations = range(runs[0].last.number + 1)
    for axes, (column, title) in zip(figure.subplots(1, len(COLUMNS)), COLUMNS.items()):
        values = np.array([at(runs, generation, column) for generation in generations]).T
        axes.plot(values.T, color="#cccccc", linestyle="-", linewidth=0.6)
        axes.plot(values.mean(axis=0), color="C0", linestyle="-", linewidth=2)
        axes.set(title=title, xlabel="generation", ylim=(0, 100 if column == "mean" else 1))
        axes.locator_params("x", integer=True)


@experiment()
def main(lab):
    """Tanks: GISMO's three claims

    Do our tanks learn as fast as GISMO's were said to? Its authors report random behaviour in generation 1, most
    tanks heading for the enemy base by generation 5, and by generation 25 all of them doing so and killing the enemies
    they meet. This tests their method on our battlefield, with the default map. It can't say what happened on theirs.

    They count the random start as generation 1, which is 0 here, so the later claims get a generation in hand.
    A tank *heads for the base* if it comes within a quarter of its starting distance. *Random* is taken as fewer
    than a tenth doing so, *most* as over half, and *all* as over nine tenths. A team *meets* an enemy tank that it sees
    within range or hits, and the last claim needs over half of those to die. A falling base ends the game and
    cuts slower tanks short, so generation 25 also plays with bases that can't fall.
    """
    results = lab.run({"GISMO": tanks.toolbox}, measure_every=25)
    runs = results["GISMO"]
    measures = [measure_at(generation, "closed", "Heading for the base") for generation in (0, 5, 25)]
    measures += [Metric("With bases that can't fall", unhurried), measure_at(25, "killed", "Killed")]
    start, early, late, given_time, killed = (scores["GISMO"] for scores in lab.score(results, measures))
    heading = "The share heading for the base"
    verdicts = [
        judge(lab, "Random at the start", heading, start, 0.1, above=False),
        judge(lab, "Most head for the base by generation 5", heading, early, 0.5),
        judge(lab, "All do by generation 25", heading, late, 0.9),
        judge(lab, "All do, given bases that can't fall", heading, given_time, 0.9),
        judge(lab, "By then they kill the enemies they meet", "The share killed", killed, 0.5),
    ]
    lab.answer(
        f"They learn, but more slowly. The start is random, as reported. Then {early.mean():.0%} of the tanks head for "
        f"the base by generation 5 and {late.mean():.0%} by generation 25, when they kill {killed.mean():.0%} of the "
        "enemies that they meet.",
        given=verdicts == ["holds"] + ["fails"] * 4 and clearly_positive(late - start) and runs[0].last.number >= 25,
    )
    lab.found(
        "The method learns",
        f"in {sum(map(learned, runs))} of {len(runs)} runs, both teams' mean fitness at least doubled and reached 30, "
        "and a base fell in the last generation.",
    )
    columns = COLUMNS | {"mountain_hits": "mountain hits", "kills": "kills", "bases_destroyed": "bases destroyed"}
    shown = sorted({min(generation, runs[0].last.number) for generation in (0, 1, 5, 25)})
    lab.say("## Results", "Counts are a team's, over a generation's games.")
    lab.table(
        ["generation", *columns.values()], [[n, *(with_interval(at(runs, n, name)) for name in columns)] for n in shown]
    )
    caption = "Grey lines are seeds, and blue is their mean."
    lab.figure(Picture("Learning", caption, partial(draw, runs=runs), (9, 3)), main=True)
    lab.say("## Seed 1")
    lab.figure(where_they_went(runs[0], (6, 5)))


if __name__ == "__main__":
    main()
