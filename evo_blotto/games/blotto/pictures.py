"""Blotto's own pictures."""

from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def allocations_over_time(generations: list[int], champions: Array) -> Picture:
    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot(xlabel="generation", ylabel="battle")
        extent = (generations[0] - 0.5, generations[-1] + 0.5, champions.shape[1] + 0.5, 0.5)
        image = axes.imshow(
            champions.T, aspect="auto", extent=extent, vmin=0, interpolation="nearest"
        )
        axes.locator_params(integer=True, min_n_ticks=1)
        axes.grid(False)
        ticks = np.unique(np.linspace(0, champions.max(), 5, dtype=int))
        figure.colorbar(image, label="soldiers", ticks=ticks)

    caption = "Each column is a generation's champion. A dark band is a battle that it gives up."
    if len(generations) <= generations[-1]:
        caption += f" An even sample of {len(generations):,} generations is shown."
    return Picture("Allocations over time", caption, draw)


def marginals(mixture: Mixture, shuffled: bool) -> Picture:
    """How likely each number of soldiers is in each battle."""
    troops = mixture.genomes.astype(int)
    battles = mixture.genomes.shape[1]
    width = int(troops.max()) // 200 + 1
    bins = int(troops.max()) // width + 1
    chances = np.array(
        [np.bincount(column // width, mixture.probabilities, bins) for column in troops.T]
    )
    label = "probability" if width == 1 else f"probability per {width:,} soldiers"

    def draw(figure: "Figure") -> None:
        if shuffled:
            axes = figure.add_subplot(xlabel="soldiers in any one battle", ylabel=label)
            axes.bar(np.arange(bins) * width, chances.mean(axis=0), 0.8 * width)
            axes.locator_params("x", integer=True, min_n_ticks=1)
        else:
            axes = figure.add_subplot(xlabel="soldiers", ylabel="battle")
            extent = (-0.5, bins * width - 0.5, battles + 0.5, 0.5)
            image = axes.imshow(
                chances, aspect="auto", extent=extent, norm="linear", interpolation="nearest"
            )
            axes.locator_params(integer=True, min_n_ticks=1)
            axes.grid(False)
            figure.colorbar(image, label=label)

    caption = "How often the mixture sends each number of soldiers to a battle."
    if shuffled:
        caption += " The order is random, so all battles are alike."
    return Picture("Marginals", caption, draw)
