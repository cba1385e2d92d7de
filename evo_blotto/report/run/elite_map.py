"""The report draws the map of a MAP-Elites run."""

import math

import numpy as np
from matplotlib.axes import Axes

from evo_blotto.engine.map_elites import Elites
from evo_blotto.runs.run import RecordedRun
from evo_blotto.views.blocks import Picture
from evo_blotto.wording import counted


def elite_map(run: RecordedRun, side: int) -> list[Picture]:
    """Return its one picture, or none for a run of another breeding."""
    elites = Elites.load(run.last.memory, side)
    if elites is None:
        return []
    is_a_strip = len(elites.cells) == 1
    across = elites.cells[0]
    up = np.array([0, 1, 1]) if is_a_strip else elites.cells[1]
    best = np.full((int(up[2]), int(across[2])), np.nan)
    for cell, row in elites.rows_by_cell().items():
        square = (0 if is_a_strip else cell[1], cell[0])
        best[square] = np.fmax(best[square], elites.wvalues[row, 0])
    weights = run.game.weights(side) or run.last.populations[side][0].fitness.weights

    def draw_on(axes: Axes) -> None:
        image = axes.imshow(
            best / weights[0],
            "viridis_r" if run.minimises(side) else "viridis",
            origin="lower",
            extent=(across[0], across[1], up[0], up[1]),
            aspect="auto",
            interpolation="none",
        )
        axes.figure.colorbar(image, ax=axes, label="fitness")
        axes.grid(False)
        if is_a_strip:
            axes.set(xlabel="behaviour", yticks=[])
        else:
            axes.set(xlabel="behaviour, first coordinate", ylabel="second coordinate")

    cells = counted(int(math.prod(elites.cells[:, 2])), "cell")
    caption = (
        f"Elites fill {len(elites.ids):,} of {cells}, and the empty ones are blank. The colour is "
        "an elite's fitness when it last played, against the opponents of that generation."
    )
    if len(elites.cells) > 2:
        caption += (
            f" Each square shows its fittest over the rest of the {len(elites.cells)} coordinates."
        )
    size = (8, 1.8) if is_a_strip else (6, 4.4)
    title = "The map of elites"
    return [Picture(title, caption, lambda figure: draw_on(figure.add_subplot()), size, draw_on)]
