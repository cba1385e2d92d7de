"""Draw the README's animation, docs/evolution.gif: a plain GA beside Nash memory, on the same seed."""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from evo_blotto import evolve
from evo_blotto.games import blotto

GENERATIONS = 40
ORANGE = "#D55E00"
BLUE = "#0072B2"


def chances(mixture):
    """How likely each number of soldiers is in any one battle."""
    by_battle = [np.bincount(troops, mixture.probabilities, 21) for troops in mixture.genomes.T]
    return np.mean(by_battle, axis=0)


def frame(generation, champion, mixture, curves):
    figure = Figure((8.4, 2.9), dpi=100, layout="constrained")
    figure.suptitle(f"Colonel Blotto, 20 soldiers over 4 battles: generation {generation}", x=0.01, ha="left")
    left, middle, right = figure.subplots(1, 3, width_ratios=[1, 1.2, 1.4])

    left.bar(["1", "2", "3", "4"], champion, color=ORANGE)
    left.set(title="A plain GA's champion", xlabel="battle", ylabel="soldiers", yticks=[0, 5, 10, 15])

    middle.bar(range(21), chances(mixture), color=BLUE)
    middle.set(title="Nash memory's mixture", xlabel="soldiers in a battle", ylabel="probability", ylim=(0, 0.25))

    for (label, curve), colour, dashes in zip(curves.items(), (ORANGE, BLUE), ("--", "-")):
        right.plot(curve[: generation + 1], dashes, color=colour, label=label)
    right.set(title="What the best reply earns", xlabel="generation", xlim=(0, GENERATIONS), ylim=(-0.05, 1.45))
    right.set_yticks([0, 0.5, 1])
    right.legend(loc="upper center", ncols=2, frameon=False, fontsize=8, columnspacing=0.8)

    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def main():
    mixtures = []
    plain = evolve(blotto.toolbox(), generations=GENERATIONS, seed=1)
    nash = evolve(
        blotto.toolbox(algorithm="nash-memory"),
        generations=GENERATIONS,
        seed=1,
        watch=lambda run: mixtures.append(run.result().mixture),
    )
    curves = {
        "GA's population": plain.logbook.select("population_exploitability"),
        "mixture": nash.logbook.select("mixture_exploitability"),
    }
    frames = []
    for generation, (champion, mixture) in enumerate(zip(plain.champions, mixtures)):
        frames.append(frame(generation, champion.strategy, mixture, curves))

    # One palette for all frames keeps the file small. The last comes first, for viewers that show a still.
    palette = frames[-1].quantize(32)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in [frames[-1], *frames])
    milliseconds = [1500] + [250] * len(rest)
    path = Path(__file__).parents[1] / "docs" / "evolution.gif"
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, loop=0)


if __name__ == "__main__":
    main()
