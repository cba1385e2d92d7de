from collections import Counter
from functools import partial

import calibration_games as games
from scipy.stats import binomtest

from evo_blotto.experiment import Metric, Picture, experiment

PLAN = {"size": 20, "generations": 40, "effort": 0}
DRIFTING = {"evaluation": "sampled", "sample": 5, "cxpb": 0, "mutpb": 1, "elitism": 0}
#: Every child mutates, and nobody survives.
AFRESH = {"cxpb": 0, "mutpb": 1, "elitism": 0}
#: By name: the game, the true verdict, and its settings.
GAMES = {
    "transitive": (games.transitive, "improved", {}),
    "noisy": (games.noisy, "improved", {}),
    "minimised": (games.minimised, "improved", {}),
    "general-sum": (games.general_sum, "improved", {}),
    "three players": (games.three_players, "improved", {"players": 3}),
    "transitive, by an objective": (games.transitive, "improved", {"objective": sum}),
    "bred backwards": (games.backwards, "worse", {"elitism": 0}),
    "rock, paper, scissors": (games.rock_paper_scissors, "unclear", {}),
    "a circle": (games.circle, "unclear", {}),
    "pure luck": (games.pure_luck, "unclear", {}),
    "general-sum luck": (games.general_sum_luck, "unclear", {}),
    "disengaged": (partial(games.hosts_and_parasites, 50, 80), "unclear", DRIFTING),
}
for name in ("transitive", "noisy", "general-sum", "three players", "transitive, by an objective"):
    make, _, settings = GAMES[name]
    GAMES[f"{name}, with nothing inherited"] = (partial(games.without_inheritance, make), "unclear", settings | AFRESH)
VERDICTS = ["improved", "worse", "unclear"]
PATHOLOGIES = ["cycles", "disengaged"]


def is_right(run, truth):
    return float(run.findings()["progress"] == truth)


def draw(intervals, figure):
    axes = figure.subplots()
    for row, (share, low, high) in enumerate(intervals.values()):
        axes.errorbar(share, row, xerr=[[share - low], [high - share]], fmt="o", color="#0072B2", capsize=3)
    axes.axvline(0.95, color="grey", linestyle=":")
    axes.set(yticks=range(len(intervals)), yticklabels=list(intervals), xlabel="share of right verdicts")
    axes.invert_yaxis()


@experiment()
def main(lab):
    """How often the verdict is right

    Does the verdict find progress where there is some, and none where there is none? In the first seven games, the
    player with more ones among its bits is the better, or with fewer in the minimised one. Noise drowns a lead of a
    few ones in the second, and the seventh breeds from the worst. In the next four no strategy is better than
    another, because the game is a cycle or mere luck. In the next, the parasites start so far ahead that the hosts,
    who are judged, only drift. In the last five some strategies are better than others, but every child is drawn
    afresh, so the run is a random search.
    """
    rows = []
    intervals = {}
    for name, (make, truth, settings) in GAMES.items():
        results = lab.run({name: make}, **PLAN, **settings)
        lab.score(results, [Metric("Right verdict", partial(is_right, truth=truth))])
        found = [run.findings() for run in results[name]]
        verdicts = Counter(each["progress"] for each in found)
        pathologies = [sum(each[pathology] for each in found) for pathology in PATHOLOGIES]
        rows.append([name, truth, *(verdicts[verdict] for verdict in VERDICTS), *pathologies])
        intervals[name] = (verdicts[truth] / lab.seeds, *binomtest(verdicts[truth], lab.seeds).proportion_ci())

    lab.say("## The verdicts", "Each figure is a number of runs.")
    lab.table(["game", "truth", *VERDICTS, *PATHOLOGIES], rows)
    caption = "The bars are exact 95% intervals over the seeds, and the dotted line is the aim."
    lab.figure(Picture("Right verdicts", caption, partial(draw, intervals)), main=True)
    found = min(intervals[name][0] for name in GAMES if GAMES[name][1] != "unclear")
    false = round(1 - min(intervals[name][0] for name in GAMES if GAMES[name][1] == "unclear"), 9)
    lab.answer(
        "Yes. Where the champions do get better or worse, the lowest share of runs in which the verdict says so is "
        f"{found:.0%}. Where they don't, the highest share of false claims in any game is {false:.0%}.",
        given=found >= 0.95 and false <= 0.05 and lab.seeds >= 20,
    )


if __name__ == "__main__":
    main()
