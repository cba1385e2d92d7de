"""The view says how Blotto appears in reports."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.blotto.opponents import sampled
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Picture
from evo_blotto.views.charts import on_one_axes, whole_ticks
from evo_blotto.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OPPONENTS = {
    "uniform": "plays any allocation, each equally likely",
    "even": "spreads its soldiers by what each battle is worth",
    "focused": "puts all on random battles worth just over half",
}

MIXTURES = "A mixture is harder to exploit than one allocation."


class BlottoView(View):
    title = "blotto"
    genome_word = "allocation"
    match_word = "war"
    matches_word = "wars"
    rules: Rules

    def __init__(self, rules: Rules, shuffled: bool) -> None:
        super().__init__(rules)
        self.shuffled = shuffled
        if rules.victory == "margin":
            self.about_scale = "the worth of the battles won less those lost, as a share of all"

    @cached_property
    def opponents(self) -> dict[str, str]:  # type: ignore[override]
        about = dict(OPPONENTS)
        for name, draws in sampled(self.rules).items():
            about[name] += f", and its figure is an estimate from {draws:,} draws"
        return about

    def side_name(self, side: int) -> str:
        return f"side with {counted(self.rules.budgets[side], 'soldier')}"

    def advice(self) -> str:
        rules = self.rules
        # Nash memory is far quicker, but only where it can play allocations in a random order.
        is_small = rules.battles <= 6 and max(rules.budgets) <= 100
        algorithm = "nash-memory" if is_small and not rules.order_matters else "fictitious-play"
        if rules.own:  # A report doesn't say where the user's code is.
            return f"{MIXTURES} To evolve one, run this again with the algorithm {algorithm}."
        command = f"evo-blotto evolve --algorithm {algorithm}"
        usual = Rules().asdict()
        for name, value in rules.asdict().items():
            if value != usual[name]:
                text = ",".join(map(str, value)) if isinstance(value, list | tuple) else value
                command += f" --{name.replace('_', '-')} {text}"
        return f"{MIXTURES} To evolve one: {command}"

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        generations = log.sample(1000)  # No plot is wider in pixels.
        return [_allocations_over_time(generations, log.champions_of(side, generations))]

    def mixture_pictures(self, mixture: Mixture, side: int) -> list[Picture]:
        return [_marginals(mixture, self.shuffled)]


def _allocations_over_time(generations: list[int], champions: Array) -> Picture:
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


def _marginals(mixture: Mixture, shuffled: bool) -> Picture:
    """Plot how likely each number of soldiers is in each battle."""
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
