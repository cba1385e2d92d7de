from functools import partial

import numpy as np
from matplotlib.colors import ListedColormap

from evo_blotto.experiment import Metric, Picture, experiment, with_interval
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.pictures import film

PUBLISHED = 0.318


def lattice(**rules):
    return partial(dilemma.toolbox, dilemma.Rules(preset="nowak-may", **rules))


def fraction(run):
    turns, cooperators = run.series("cooperator")
    return cooperators[-max(1, turns[-1] // 2) :].mean() / run.setup["size"]


def kaleidoscope(run):
    _, _, squares, turns, keys = film(run)
    frames = sorted({round(part * (len(turns) - 1)) for part in (0.05, 0.15, 0.3, 0.5, 0.75, 1)})

    def draw(figure):
        for axes in (panels := figure.subplots(2, 3).ravel()):
            axes.axis("off")
        for axes, frame in zip(panels, frames):
            colours = ListedColormap([key.colour for key in keys])
            axes.imshow(squares[frame], colours, vmin=0, vmax=1, interpolation="nearest")
            axes.set_title(f"turn {turns[frame]}")

    return Picture("Kaleidoscope", "Cooperators are light, and defectors dark.", draw, (8, 5.7))


@experiment()
def main(lab):
    """Dilemma: Nowak and May's lattice

    Can cooperators last without any memory, just by sitting together? Each player meets its eight neighbours and
    itself, a defector earns 1.9 from a cooperator, and everyone copies the best-paid player nearby. Nowak and May found
    a long-run share of cooperators of 0.318. The *fraction* here is their mean share over the second half of a run.
    """
    starts = {f"from {share}% cooperators": lattice(shares=(share, 100 - share)) for share in (90, 60)}
    results = lab.run(starts, size=200**2, generations=400)
    (fractions,) = lab.score(results, [Metric("Fraction", fraction)])
    for label in results:
        lab.found(f"Fraction, {label}", with_interval(fractions[label], 4) + ".")
    many, fewer = map(fractions.mean, results)
    lab.answer(
        f"Yes, nearly a third of the grid goes on cooperating, from either start. The share settles at {many:.3f} from "
        f"90% cooperators and at {fewer:.3f} from 60%, within 0.01 of Nowak and May's figure.",
        given=max(abs(many - PUBLISHED), abs(fewer - PUBLISHED)) < 0.01,
    )
    lab.say("## From a random start")
    lab.curves(results, "cooperation", "Share of cooperators")

    (runs,) = lab.run({"lone defector": lattice(start="lone-defector")}, size=99**2, generations=200).values()
    counts, squares = runs[0].series("cooperator")[1], film(runs[0]).squares
    turns = [turn for turn in (1, 2, 3, 5, 10) if turn < len(counts)]
    symmetric = np.array_equal(squares, squares[:, ::-1]) and np.array_equal(squares, squares.swapaxes(1, 2))
    lab.found(
        "From one defector",
        f"after turns {', '.join(map(str, turns))} the cooperators number {', '.join(map(str, counts[turns]))}. "
        f"The pattern {'keeps' if symmetric else 'lacks'} the symmetry of the square.",
    )
    lab.say("## From one defector")
    lab.figure(kaleidoscope(runs[0]))


if __name__ == "__main__":
    main()
