from functools import partial

import numpy as np

from evo_blotto.experiment import Metric, Picture, clearly_positive, experiment
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.expected import expected_payouts
from evo_blotto.games.dilemma.strategies import BUILT_IN, BY_NAME

RULES = dilemma.Rules(games=100)
TUNED = "the textbook and relatives"
VARIANTS = {
    "each other": partial(dilemma.toolbox, RULES, algorithm="ga"),
    TUNED: partial(dilemma.toolbox, RULES, against="textbook", relatives=10),
}
#: What 30 machines play in 1,000 generations against 28 strategies with 10 relatives each.
BUDGET = 30 * 1001 * 28 * 11 * RULES.games
JUDGES = {"the eight without chance": BUILT_IN, "all twelve": BY_NAME}


def payouts(players, opponents):
    """By player and opponent, the player's expected payout per game."""
    return expected_payouts(RULES, list(players), list(opponents.values()))[:, :, 0]


def best_built_in(opponents):
    scores = payouts(BY_NAME.values(), opponents).mean(axis=1)
    return list(BY_NAME)[scores.argmax()], scores.max()


def champions_payout(opponents, run):
    return payouts([run.champion], opponents).mean()


def draw_champions(scores, figure):
    panels = figure.subplots(len(JUDGES), sharex=True)
    for axes, (judges, opponents), earned in zip(panels, JUDGES.items(), scores):
        for row, label in enumerate(VARIANTS):
            heights = row + np.linspace(-0.25, 0.25, len(earned[label]))
            axes.plot(earned[label], heights, "o", color="C0", markersize=3)
        axes.axvline(best_built_in(opponents)[1], color="black", linestyle="--")
        labels = [label.replace(" and ", "\nand ") for label in VARIANTS]
        axes.set(
            title=f"Against {judges}", yticks=range(len(labels)), yticklabels=labels, ylim=(len(labels) - 0.5, -0.5)
        )
    panels[-1].set_xlabel("payout per game")


@experiment()
def main(lab):
    """Dilemma: machines bred against a field

    Can a bred machine beat the best built-in strategy, against opponents that it never met? Machines are bred against
    each other, or against the 28 strategies of the field `textbook` and 10 relatives of each. Both ways play equally
    many games, in matches of 100. The last champion then meets the built-in strategies, none of which was in a field.
    Its payout per game is worked out exactly, and so is that of each built-in strategy in the same company.

    The settings for a field were chosen beforehand, with seeds from 101 on, and with 7 of the textbook's strategies
    held out at a time. In those trials the champions passed the built-in strategy that was best against the 7 in at
    most half of the runs. So a result here holds for these opponents, and not for any that one may pick. Machines that
    meet each other have the GA's usual settings.
    """
    results = lab.run(VARIANTS, budget=BUDGET, report=False)
    measures = [Metric(f"Against {name}", partial(champions_payout, each), +1) for name, each in JUDGES.items()]
    scores = lab.compare(results, measures, "bred against")

    wins = {}
    leads = []
    for (judges, opponents), earned in zip(JUDGES.items(), scores):
        best, to_beat = best_built_in(opponents)
        wins[judges] = {label: (earned[label] > to_beat + 1e-9).sum() for label in results}
        leads.append(earned[TUNED] - to_beat)
        counts = "; ".join(f"bred against {label}, in {count}" for label, count in wins[judges].items())
        lab.found(
            f"Runs that win against {judges}",
            f"the best built-in strategy is `{best}`, with {to_beat:.3f}. Of {lab.seeds} runs, champions pass it as "
            f"follows: {counts}.",
        )
    eight, twelve = (wins[judges] for judges in JUDGES)
    lab.answer(
        f"Yes. Bred against {TUNED}, the champion earns more than any built-in strategy in {eight[TUNED]} of "
        f"{lab.seeds} runs against the eight without chance, and in {twelve[TUNED]} against all twelve. Machines that "
        f"meet only each other do so in {eight['each other']} and {twelve['each other']} runs.",
        given=all(clearly_positive(lead) for lead in leads) and scores[0].above(TUNED, "each other"),
    )
    caption = "Each dot is a run's last champion. The dashed line is the best built-in strategy."
    lab.figure(Picture("The champions", caption, partial(draw_champions, scores), (7, 3.6)), main=True)

    alone = lab.run(
        {"the textbook alone": partial(dilemma.toolbox, RULES, against="textbook", relatives=0)}, report=False
    )
    lab.say(
        "## Without the relatives",
        "These runs have as many generations as those with relatives, and so play only an eleventh of the games.",
    )
    rows = []
    for (judges, opponents), earned in zip(JUDGES.items(), lab.score(alone, measures, "without the relatives")):
        (label,) = alone
        rows.append([judges, earned.text(label), (earned[label] > best_built_in(opponents)[1] + 1e-9).sum()])
    lab.table(["against", "the champions earn", f"of {lab.seeds} runs, pass the best built-in strategy"], rows)

    rivals = list(dict.fromkeys(best_built_in(opponents)[0] for opponents in JUDGES.values()))
    columns = [payouts([run.champion for run in results[TUNED]], BY_NAME).mean(axis=0)]
    columns += list(payouts([BY_NAME[name] for name in rivals], BY_NAME))
    lab.say("## Opponent by opponent", f"Payouts per game. The champions are those bred against {TUNED}, on average.")
    rows = [[name, *(f"{payout:.2f}" for payout in row)] for name, *row in zip(BY_NAME, *columns)]
    lab.table(["opponent", "the champions", *rivals], rows)


if __name__ == "__main__":
    main()
