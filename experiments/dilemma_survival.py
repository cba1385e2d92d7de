from evo_blotto.experiment import Metric, experiment, late
from evo_blotto.games import dilemma

GAMES = (2, 5, 15, 45)
BIASES = (0.5, 0.6, 0.7, 0.8, 1)
MEASURES = [
    Metric("Runs in which cooperation survives", lambda run: run.row(-1)["defector"] < run.setup["size"]),
    Metric("Players that are not defectors", lambda run: 1 - run.late("defector") / run.setup["size"]),
    Metric("Moves that cooperate", late("cooperation")),
]


def grid_of_players(games, bias):
    return dilemma.toolbox(dilemma.Rules(games=games), bias=bias)


@experiment()
def main(lab):
    """Dilemma: where cooperation survives

    When does cooperation survive on the grid? Cooperators, tit-for-tats and defectors start in equal shares.
    Tit-for-tat can only punish an opponent that it meets again. That is likelier with more *games* per round, and with
    a higher *bias*, which is the chance that an opponent is a neighbour.

    Cooperation *survives* if anyone but defectors is left at the end. The other figures are means over the last quarter
    of a run. Even with no defector left, moves can defect: two tit-for-tats pass an old grudge back and forth for ever.
    """
    survives, _, _ = lab.grid(grid_of_players, {"games": GAMES, "bias": BIASES}, MEASURES, report=False)

    def least_bias(games):
        """The lowest at which cooperation survives in most runs, or 2 if there is none."""
        return min((bias for bias in BIASES if survives.mean(f"games {games}, bias {bias}") > 0.5), default=2)

    needed = {games: least_bias(games) for games in GAMES}
    lab.answer(
        "When players meet again often enough, and more games make up for less bias. To survive in most runs, "
        f"cooperation needs a bias of {needed[5]} at 5 games a round, {needed[15]} at 15, and {needed[45]} at 45. At "
        "2 games it dies out in most runs, whatever the bias.",
        given=needed[2] > needed[5] >= needed[15] >= needed[45] and needed[5] > needed[45] and lab.seeds > 1,
    )


if __name__ == "__main__":
    main()
