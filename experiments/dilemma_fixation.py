from functools import partial

import numpy as np
from scipy.stats import binomtest

from evo_blotto.experiment import Metric, Picture, experiment
from evo_blotto.games import dilemma
from evo_blotto.views.charts import COLOURS, line_style, on_one_axes

RULES = dilemma.Rules(games=10)
MORAN = "Moran, w = 1"
FERMI = "Fermi, β = 1"
LEARNERS = {
    MORAN: {"learner": "moran", "intensity": 1},
    "Moran, w = 0.2": {"learner": "moran", "intensity": 0.2},
    FERMI: {"learner": "fermi", "beta": 1},
}
SIZES = [2, 3, 5, 10, 20, 50, 100]
#: The sizes for which only the closed form is drawn, since their runs are long.
LARGE = [150, 200, 300, 400, 500, 700, 850, 1000]
RUNS_A_SEED = 1000
#: Cooperators and defectors, half and half, on a grid where everyone meets everyone.
ON_THE_GRID = partial(dilemma.toolbox, dilemma.Rules(strategies="cooperator,defector"), matcher="everyone")
GRIDS = {
    "drift alone": partial(ON_THE_GRID, learner="moran", intensity=0),
    MORAN: partial(ON_THE_GRID, learner="moran"),
    FERMI: partial(ON_THE_GRID, learner="fermi"),
}


def invade(size, label, runs):
    seed = 10_000 * list(LEARNERS).index(label) + size  # So that no two measurements share their luck.
    return dilemma.fixation("tit-for-tat", "defector", RULES, size=size, runs=runs, seed=seed, **LEARNERS[label])


def plot_fixation(found, axes):
    for number, label in enumerate(LEARNERS):
        style = line_style(number)
        sizes = sorted({*SIZES, *LARGE, 4, 7, 14, 30, 70})
        exact = [size * invade(size, label, 1).exact for size in sizes]
        axes.plot(sizes, exact, label=label, **style | {"marker": ""})
        cells = [found[label, size] for size in SIZES]
        measured, low, high = np.transpose([(each.measured, each.low, each.high) for each in cells]) * SIZES
        axes.errorbar(SIZES, measured, [measured - low, high - measured], **style | {"linestyle": ""})
    axes.axhline(1, color="grey", linewidth=1)
    axes.set(xscale="log", xlabel="players", ylabel="times as often as by drift")
    ticks = [2, 10, 100, 1000]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])


def draw_grids(results, figure):
    panels = figure.subplots(len(results), sharex=True, sharey=True)
    for axes, (label, runs) in zip(panels, results.items()):
        for run in runs:
            axes.plot(*run.series("cooperator"), color=COLOURS[0], linestyle="-", linewidth=0.8, alpha=0.5)
        axes.set(title=label, ylabel="cooperators")
    panels[-1].set_xlabel("turn")


def has_fixed(run):
    return run.row(-1)["cooperator"] in (0, len(run.population))


@experiment()
def main(lab):
    """Dilemma: the probability of fixation

    Can a single tit-for-tat take over a population of defectors? It earns less than they do, so only luck can get it
    started, but a few of its kind earn more. The population is well mixed, a match has 10 games, and strategies spread
    by the Moran or the Fermi learner. For each size the mutant tries 1,000 times a seed, and the share of its
    successes is held against the closed form. By drift alone that share would be one over the number of players.
    """
    runs = RUNS_A_SEED * lab.seeds
    found = {(label, size): invade(size, label, runs) for label in LEARNERS for size in SIZES}
    inside = sum(each.low <= each.exact <= each.high for each in found.values())
    least_p = min(binomtest(each.fixed, runs, each.exact).pvalue for each in found.values())
    agree = least_p * len(found) > 0.05
    lab.found(
        "Measured and exact",
        f"the closed form lies within the 95% interval in {inside} of {len(found)} measurements, of {runs:,} runs "
        f"each. The smallest p-value of a binomial test is {least_p:.2g}, which for so many tests is "
        f"{'no sign' if agree else 'a sign'} of a difference.",
    )
    caption = (
        "How much more often than by drift the mutant takes over. Lines are the closed form, and dots are "
        "measurements with their 95% intervals. Above the grey line, selection favours the mutant."
    )
    lab.figure(on_one_axes("Fixation", caption, partial(plot_fixation, found), (7, 3.6)), main=True)
    lab.say("## One tit-for-tat among defectors")
    rows = [
        [label, size, f"{each.measured:.4f}", f"{each.low:.4f} to {each.high:.4f}", f"{each.exact:.4f}"]
        for (label, size), each in found.items()
    ]
    lab.table(["learner", "players", "measured", "95% interval", "closed form"], rows)

    results = lab.run(GRIDS, size=16, generations=500, report=False)
    won = Metric("Cooperators took over", lambda run: float(run.row(-1)["defector"] == 0))
    lab.say(
        "## Single runs",
        "These runs are on the grid itself, where everyone meets everyone. They start with as many unconditional "
        "cooperators as defectors, and one player is updated in each turn.",
    )
    lab.score(results, [won, Metric("One strategy is left", lambda run: float(has_fixed(run)))])
    rows = [[label, sum(map(has_fixed, each)), int(sum(map(won.of, each)))] for label, each in results.items()]
    lab.table(["learner", f"of {lab.seeds} runs, ended with one strategy", "ended with only cooperators"], rows)
    lab.figure(Picture("Single runs", "Each line is a run.", partial(draw_grids, results), (7, 5)))

    moran, fermi = found[MORAN, 50], found[FERMI, 50]
    lab.answer(
        f"Yes, now and then. Among 50 players it takes over in {moran.measured:.1%} of runs under Moran with w = 1 "
        f"and in {fermi.measured:.1%} under Fermi, where drift alone would give 2%. The measurements agree with the "
        "closed form. By that form, both learners are against it among 2 players, and again among 1,000.",
        given=agree
        and runs >= 10_000
        and min(moran.low, fermi.low) > 0.02
        and all(invade(size, label, 1).exact < 1 / size for size in (2, 1000) for label in (MORAN, FERMI)),
    )


if __name__ == "__main__":
    main()
