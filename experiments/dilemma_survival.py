from functools import partial

import numpy as np

from evo_blotto.experiment import experiment, late
from evo_blotto.games import dilemma
from evo_blotto.report.study import with_interval
from evo_blotto.views.blocks import Picture

BIASES, GAMES = (0.5, 0.6, 0.7, 0.8, 1), (2, 5, 15, 45)


def heat_map(shares):
    def draw(figure):
        axes = figure.add_subplot(xlabel="bias", ylabel="games per round")
        figure.colorbar(axes.imshow(shares, "Blues", vmin=0, vmax=1, origin="lower"), label="share that is no defector")
        axes.set(xticks=range(len(BIASES)), xticklabels=BIASES, yticks=range(len(GAMES)), yticklabels=GAMES)
        axes.grid(False)
        for (row, column), share in np.ndenumerate(shares):
            axes.text(column, row, f"{share:.0%}", ha="center", va="center", color="white" if share > 0.5 else "black")

    return Picture("Survival", "The mean over seeds.", draw, (6, 4))


@experiment()
def main(lab):
    """Dilemma: where cooperation survives

    Cooperators, tit-for-tats and defectors start in equal shares. Tit-for-tat can only punish an opponent that it meets
    again, and both a higher bias and more games per round make that likelier.

    Each figure is over the last quarter of a run. Cooperation *survives* if anyone but defectors is left at the end.
    Even with no defector left, moves can defect: two tit-for-tats pass an old grudge back and forth for ever.
    """
    cells = {f"{games} games, bias {bias}": (games, bias) for games in GAMES for bias in BIASES}
    variants = {
        label: partial(dilemma.toolbox, dilemma.Rules(games=games), bias=bias) for label, (games, bias) in cells.items()
    }
    results = lab.run(variants, report=False)

    def each(measure):
        """By games, bias and seed."""
        return np.array([list(map(measure, runs)) for runs in results.values()]).reshape(len(GAMES), len(BIASES), -1)

    shares = each(lambda run: 1 - late("defector")(run) / run.setup["size"])
    survived = each(lambda run: run.row(-1)["defector"] < run.setup["size"]).sum(axis=2)
    for games, counts in zip(GAMES, survived):
        where = [f"{count} at bias {bias}" for bias, count in zip(BIASES, counts) if count]
        finding = f"of {lab.seeds} runs, cooperation survives in {', '.join(where)}" if where else "it never survives"
        lab.found(
            f"{games} games per round", finding + (", and in none elsewhere." if 0 < len(where) < len(BIASES) else ".")
        )
    lab.figure(heat_map(shares.mean(axis=2)))
    for title, values in (
        ("Players that are not defectors", shares),
        ("Moves that cooperate", each(late("cooperation"))),
    ):
        lab.say(f"## {title}")
        rows = [[games, *map(with_interval, row)] for games, row in zip(GAMES, values)]
        lab.table(["games per round", *(f"bias {bias}" for bias in BIASES)], rows)


if __name__ == "__main__":
    main()
