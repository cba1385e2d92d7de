"""Blotto's own pictures."""

from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Picture
from evo_blotto.views.charts import on_one_axes, whole_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def allocations_over_time(generations: list[int], champions: Array) -> Picture:
    def plot(axes: "Axes") -> None:
        axes.set(xlabel="generation", ylabel="battle")
        extent = (generations[0] - 0.5, generations[-1] + 0.5, champions.shape[1] + 0.5, 0.5)
        image = axes.imshow(
            champions.T, aspect="auto", extent=extent, vmin=0, interpolation="nearest"
        )
        whole_ticks(axes)
        axes.grid(False)
        ticks = np.unique(np.linspace(0, champions.max(), 5, dtype=int))
        axes.figure.colorbar(image, ax=axes, label="soldiers", ticks=ticks)

    caption = "Each column is a generation's champion. A dark band is a battle that it gives up."
    if len(generations) <= generations[-1]:
        caption += f" An even sample of {len(generations):,} generations is shown."
    return on_one_axes("Allocations over time", caption, plot)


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

    def plot(axes: "Axes") -> None:
        if shuffled:
            axes.set(xlabel="soldiers in any one battle", ylabel=label)
            axes.bar(np.arange(bins) * width, chances.mean(axis=0), 0.8 * width)
            whole_ticks(axes, "x")
        else:
            axes.set(xlabel="soldiers", ylabel="battle")
            extent = (-0.5, bins * width - 0.5, battles + 0.5, 0.5)
            image = axes.imshow(
                chances, aspect="auto", extent=extent, norm="linear", interpolation="nearest"
            )
            whole_ticks(axes)
            axes.grid(False)
            axes.figure.colorbar(image, ax=axes, label=label)

    caption = "How often the mixture sends each number of soldiers to a battle."
    if shuffled:
        caption += " The order is random, so all battles are alike."
    return on_one_axes("Marginals", caption, plot)
